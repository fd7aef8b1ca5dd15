import type { ComponentChildren, VNode } from 'preact';

export interface Column<T> {
	title: string;
	cell(row: T): ComponentChildren;
}

interface TableProps<T> {
	/** For screen readers. */
	caption: string;
	columns: Array<Column<T>>;
	rows: T[];
	/** Said in its place when there are no rows. */
	empty: string;
}

/** On a phone each row becomes a block of labelled lines. */
export function Table<T>({ caption, columns, rows, empty }: TableProps<T>): VNode {
	if (rows.length === 0) return <p class="empty">{empty}</p>;
	return (
		<table>
			<caption class="unseen">{caption}</caption>
			<thead>
				<tr>
					{columns.map(({ title }) => (
						<th scope="col">{title}</th>
					))}
				</tr>
			</thead>
			<tbody>
				{rows.map((row) => (
					<tr>
						{columns.map(({ title, cell }) => (
							<td data-label={title}>
								<div>{cell(row)}</div>
							</td>
						))}
					</tr>
				))}
			</tbody>
		</table>
	);
}

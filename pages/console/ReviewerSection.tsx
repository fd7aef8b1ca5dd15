import type { VNode } from 'preact';
import type { ReviewerView } from '../../core/operations';
import { Card, Row, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose } from '../components/Text';
import { link } from './Frame';
import { Tool } from './parts';
import { stepInWords } from './words';

const figure = (count = 0): string => count.toLocaleString('en');

const COLUMNS: Array<Column<ReviewerView['latest'][number]>> = [
	{ title: 'Time', cell: ({ row }) => <Time at={Date.parse(row.timestamp)} brief /> },
	{
		title: 'Tool',
		cell: ({ call, row }) => (
			<a href={link({ page: 'call', id: call })}>
				<Tool name={row.tool_name} />
			</a>
		),
	},
	{ title: 'What it said', cell: ({ row }) => stepInWords(row) },
	{ title: 'Why', cell: ({ row }) => <Prose value={String(row.details.message ?? 'Erased.')} /> },
];

function tokensInWords({ reviews, uncounted, tokensRead, tokensWritten }: ReviewerView): string {
	if (uncounted === reviews) return 'Not counted by the provider';
	const rest = uncounted > 0 ? `, with no count for ${figure(uncounted)} of the reviews` : '';
	return `${figure(tokensRead)} read and ${figure(tokensWritten)} written${rest}`;
}

export function ReviewerSection({ view }: { view: ReviewerView }): VNode {
	const { reviews, verdicts, watched, ms, latest } = view;
	return (
		<>
			<h2>The reviewer</h2>
			<Card>
				<header>
					<dl>
						<Row label="Calls reviewed">{figure(reviews)}</Row>
						<Row label="Verdicts">
							{figure(verdicts.pass)} passed, {figure(verdicts.sendBack)} to send back,{' '}
							{figure(verdicts.ask)} for a person, {figure(verdicts.failed)} failed
						</Row>
						{watched > 0 && (
							<Row label="Only watched">{figure(watched)} that it would have stopped</Row>
						)}
						<Row label="Time">{(ms / reviews / 1000).toFixed(1)} seconds a call, on average</Row>
						<Row label="Tokens">{tokensInWords(view)}</Row>
					</dl>
				</header>
			</Card>
			<Table
				caption="The latest calls that the reviewer did not pass"
				columns={COLUMNS}
				rows={latest}
				empty="It passed every call."
			/>
		</>
	);
}

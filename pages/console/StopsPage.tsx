import type { VNode } from 'preact';
import type { Stop } from '../../core';
import type { CallSummary } from '../../core/operations';
import { Button, Field, Select } from '../components/forms';
import { Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose, Text } from '../components/Text';
import { ActionForm, Frame, stopInWords, type Framed } from './Frame';

const SCOPES: Array<[Stop['scope'], string]> = [
	['tool', 'One tool'],
	['user', 'One user'],
	['tenant', 'One tenant'],
	['everything', 'Everything'],
];

export function StopsPage({ recent, ...framed }: Framed & { recent: CallSummary[] }): VNode {
	const names = new Map(
		(['tool', 'user', 'tenant'] as const).flatMap((scope) =>
			recent.filter((call) => call[scope]).map((call) => [call[scope], scope] as const),
		),
	);
	const { operator, stops } = framed;
	const columns: Array<Column<Stop>> = [
		{ title: 'Stopped', cell: (stop) => <Text value={stopInWords(stop)} /> },
		{ title: 'Since', cell: ({ at }) => <Time at={at} /> },
		{ title: 'By', cell: ({ by }) => <Text value={by} /> },
		{ title: 'Why', cell: ({ reason }) => <Prose value={reason} /> },
	];
	const lift: Column<Stop> = {
		title: 'Lift',
		cell: ({ scope, name }) => (
			<ActionForm operator={operator} fields={{ action: 'start', scope, name }}>
				<Button kind="quiet">Start again</Button>
			</ActionForm>
		),
	};
	return (
		<Frame {...framed} title="Stop switch" section="stops">
			<p class="muted">
				A stop holds from the next call on, on every worker. Calls that wait for an approver go on
				waiting, and run once it is lifted.
			</p>
			<Table
				caption="What is stopped"
				columns={operator.mayAct ? [...columns, lift] : columns}
				rows={stops}
				empty="Nothing is stopped."
			/>
			{operator.mayAct && (
				<div class="send">
					<ActionForm operator={operator} fields={{ action: 'stop' }}>
						<div class="filters">
							<Select name="scope" label="What" options={SCOPES} />
							<Field name="name" label="Name" hint="Click to pick one" list="names" exact />
							<datalist id="names">
								{[...names].map(([name, scope]) => (
									<option value={name} label={scope} />
								))}
							</datalist>
							<Field name="reason" label="Why" required maxlength={1000} />
						</div>
						<div class="choices">
							<Button kind="reject">Stop</Button>
						</div>
					</ActionForm>
				</div>
			)}
		</Frame>
	);
}

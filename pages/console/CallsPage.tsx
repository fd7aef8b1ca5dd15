import type { VNode } from 'preact';
import { Text } from '../components/Text';
import {
	CALL_OUTCOMES,
	OUTCOME_WORDS,
	type CallPage,
	type CallSummary,
} from '../../core/operations';
import { Field, FilterForm, Select } from '../components/forms';
import { Badge, Pager, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Frame, link, type Framed } from './Frame';
import { codeInWords, namedIn, TONES } from './words';

/** The filters as they were typed, by their names in the query. */
export const CALL_FILTERS = {
	tool: 'Tool',
	user: 'User',
	approver: 'Approver',
	workflowId: 'Workflow ID',
	environment: 'Environment',
};

export function OutcomeBadge({ outcome, testRun, wouldHave }: CallSummary): VNode {
	return (
		<>
			<Badge tone={TONES[outcome]}>{OUTCOME_WORDS[outcome]}</Badge>{' '}
			{testRun && <Badge tone="plain">Test</Badge>}{' '}
			{wouldHave && <Badge tone="info">Watched</Badge>}
		</>
	);
}

function why({ code, reasons, wouldHave, votes }: CallSummary): string {
	const cause = [
		wouldHave ? `If enforced: ${codeInWords(wouldHave).toLowerCase()}` : code && codeInWords(code),
		namedIn(reasons),
	];
	const decided = votes.map(({ by, verdict }) => `${codeInWords(verdict)} by ${by}`);
	return [cause.filter(Boolean).join(': '), ...decided].filter(Boolean).join('. ');
}

const COLUMNS: Array<Column<CallSummary>> = [
	{
		title: 'Time',
		cell: ({ id, at }) => (
			<a href={link({ page: 'call', id })}>
				<Time at={at} />
			</a>
		),
	},
	{ title: 'Tool', cell: ({ tool }) => <Text value={tool} /> },
	{ title: 'User', cell: ({ user }) => <Text value={user} /> },
	{ title: 'Outcome', cell: (call) => <OutcomeBadge {...call} /> },
	{ title: 'Why', cell: (call) => <Text value={why(call)} /> },
];

export function CallsPage({
	found,
	typed,
	...framed
}: Framed & { found: CallPage; typed: Record<string, string> }): VNode {
	const outcomes = CALL_OUTCOMES.map((outcome): [string, string] => [
		outcome,
		OUTCOME_WORDS[outcome],
	]);
	const empty = found.next
		? 'None among the latest calls. Next looks further back.'
		: 'No call fits.';
	return (
		<Frame {...framed} title="Calls" section="calls">
			<FilterForm keep={{ page: 'calls' }}>
				{Object.entries(CALL_FILTERS).map(([name, label]) => (
					<Field name={name} label={label} value={typed[name]} exact />
				))}
				<Select
					name="outcome"
					label="Outcome"
					value={typed.outcome}
					options={[['', 'Any'], ...outcomes]}
				/>
				{[
					['from', 'First day'],
					['to', 'Last day'],
				].map(([name, label]) => (
					<label class="field">
						<strong>{label}</strong> <input type="date" name={name} value={typed[name]} />
					</label>
				))}
			</FilterForm>
			<Table caption="Calls, the newest first" columns={COLUMNS} rows={found.calls} empty={empty} />
			<Pager next={found.next && link({ ...typed, page: 'calls', after: found.next })}>
				<a href={link({ ...typed, page: 'export' })}>Download as CSV</a>
			</Pager>
		</Frame>
	);
}

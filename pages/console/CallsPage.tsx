import type { ComponentChildren, VNode } from 'preact';
import { stopFor, type Stop } from '../../core';
import {
	CALL_OUTCOMES,
	OUTCOME_WORDS,
	type CallPage,
	type CallSummary,
} from '../../core/operations';
import { Button, Field, Hidden, Select } from '../components/forms';
import { Badge, Pager, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose, Text } from '../components/Text';
import { nameInWords, personInWords } from '../names';
import { Frame, link, type Framed } from './Frame';
import { Person, shortened, Tool, valuesLine } from './parts';
import { codeInWords, namedIn, TONES } from './words';

const TYPED_FILTERS = {
	user: 'User',
	approver: 'Approver',
	workflowId: 'Workflow ID',
	environment: 'Environment',
};
const DAY_FILTERS = { from: 'First day', to: 'Last day' };
const MESSAGE_SHOWN = 140;

/** By their names in the query. */
export const CALL_FILTERS = [
	...['search', 'tool', 'outcome'],
	...Object.keys({ ...DAY_FILTERS, ...TYPED_FILTERS }),
];

export function OutcomeBadge({ call, stops }: { call: CallSummary; stops: Stop[] }): VNode {
	const { outcome, tool, testRun, wouldHave } = call;
	const isHeld = outcome === 'approved' && stopFor(stops, { tool, caller: call });
	return (
		<>
			<Badge tone={isHeld ? 'warn' : TONES[outcome]}>
				{isHeld ? 'Approved, Held by a Stop' : OUTCOME_WORDS[outcome]}
			</Badge>{' '}
			{testRun && <Badge tone="plain">Test</Badge>}{' '}
			{wouldHave && <Badge tone="info">Watched</Badge>}
		</>
	);
}

export function why({ outcome, code, reasons, wouldHave, votes }: CallSummary): string {
	if (outcome === 'dropped') return 'Its execution ended before it was sent';
	if (outcome === 'unanswered') return 'It was sent, and its execution ended before the answer';
	const cause = [
		wouldHave ? `If enforced: ${codeInWords(wouldHave).toLowerCase()}` : code && codeInWords(code),
		namedIn(reasons),
	];
	const decided = votes.map(({ by, verdict }) => `${codeInWords(verdict)} by ${personInWords(by)}`);
	return [cause.filter(Boolean).join(': '), ...decided].filter(Boolean).join('. ');
}

export function SearchForm(props: { search?: string; children?: ComponentChildren }): VNode {
	return (
		<form role="search">
			<Hidden fields={{ page: 'calls' }} />
			<div class="search">
				<Field
					name="search"
					label="Find a call"
					hint="by an order number, a name, an amount…"
					value={props.search}
					maxlength={200}
					exact
				/>
				<Button>Search</Button>
			</div>
			{props.children}
		</form>
	);
}

function Filters({ typed, tools }: { typed: Record<string, string>; tools: string[] }): VNode {
	const select = (name: string, label: string, options: Array<[string, string]>): VNode => (
		<Select name={name} label={label} value={typed[name]} options={[['', 'Any'], ...options]} />
	);
	const known = [...new Set([...tools, typed.tool])].filter(Boolean).sort();
	return (
		<details open={Object.keys(typed).some((name) => name !== 'search')}>
			<summary>Filters</summary>
			<div class="filters">
				{select(
					'tool',
					'Tool',
					known.map((tool) => [tool, nameInWords(tool)]),
				)}
				{select(
					'outcome',
					'Outcome',
					CALL_OUTCOMES.map((one) => [one, OUTCOME_WORDS[one]]),
				)}
				{Object.entries(DAY_FILTERS).map(([name, label]) => (
					<label class="field">
						<strong>{label}</strong> <input type="date" name={name} value={typed[name]} />
					</label>
				))}
			</div>
			<div class="filters">
				{Object.entries(TYPED_FILTERS).map(([name, label]) => (
					<Field name={name} label={label} value={typed[name]} exact />
				))}
				<Button kind="quiet">Filter</Button>
			</div>
		</details>
	);
}

function columnsFor(stops: Stop[], search?: string): Array<Column<CallSummary>> {
	return [
		{ title: 'Time', cell: ({ at }) => <Time at={at} brief /> },
		{
			title: 'Call',
			cell: ({ id, tool, proposed, edited, asked }) => (
				<>
					<a href={link({ page: 'call', id })}>
						<strong>
							<Tool name={tool} />
						</strong>
					</a>
					<p>
						<Text value={valuesLine(edited ?? proposed, search)} />
					</p>
					{asked && (
						<blockquote class="muted">
							<Prose value={shortened(asked, MESSAGE_SHOWN)} />
						</blockquote>
					)}
				</>
			),
		},
		{ title: 'For', cell: ({ user }) => <Person name={user} /> },
		{
			title: 'Outcome',
			cell: (call) => (
				<>
					<OutcomeBadge call={call} stops={stops} />
					<p class="muted">
						<Text value={why(call)} />
					</p>
				</>
			),
		},
	];
}

interface Listed {
	found: CallPage;
	/** The filters as they were typed. */
	typed: Record<string, string>;
	tools: string[];
}

export function CallsPage({ found, typed, tools, ...framed }: Framed & Listed): VNode {
	const empty = found.next
		? 'None among the latest calls. Next looks further back.'
		: `No call fits.${typed.search ? ' Search finds whole words and numbers.' : ''}`;
	return (
		<Frame {...framed} title="Calls" section="calls">
			<SearchForm search={typed.search}>
				<Filters typed={typed} tools={tools} />
			</SearchForm>
			<Table
				caption="Calls, the newest first"
				columns={columnsFor(framed.stops, typed.search)}
				rows={found.calls}
				empty={empty}
			/>
			<Pager next={found.next && link({ ...typed, page: 'calls', after: found.next })}>
				<a href={link({ ...typed, page: 'export' })}>Download as CSV</a>
			</Pager>
		</Frame>
	);
}

import type { VNode } from 'preact';
import { Text } from '../components/Text';
import {
	LISTED,
	problemInWords,
	type NearLimit,
	type Overview,
	type Ranked,
} from '../../core/operations';
import { Callout, Card, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { counted } from '../wording';
import { Chart } from './Chart';
import { Frame, link, type Framed } from './Frame';
import { ReviewerSection } from './ReviewerSection';
import { codeInWords, namedIn } from './words';

const SHOWN = 8;

function Reasons({
	caption,
	rows,
	empty,
	outcome,
}: {
	caption: string;
	rows: Ranked[];
	empty: string;
	outcome?: string;
}): VNode {
	const columns: Array<Column<Ranked>> = [
		{
			title: 'Tool',
			cell: ({ tool }) => (
				<a href={link({ page: 'calls', tool, outcome })}>
					<Text value={tool || 'none'} />
				</a>
			),
		},
		{ title: 'Why', cell: ({ code }) => codeInWords(code) },
		{ title: 'Rule or field', cell: ({ reason }) => <Text value={namedIn([reason])} /> },
		{ title: 'Calls', cell: ({ count }) => count.toLocaleString('en') },
	];
	return <Table caption={caption} columns={columns} rows={rows.slice(0, SHOWN)} empty={empty} />;
}

function NeedsAPerson({ unknown, pending, setUps }: Overview): VNode {
	const many = (list: unknown[], what: string): string =>
		`${list.length === LISTED ? 'At least ' : ''}${counted(list.length, what)}`;
	if (unknown.length + pending.length + setUps.length === 0)
		return <Callout tone="good">Nothing needs a person now.</Callout>;
	return (
		<>
			{setUps.flatMap(({ workflowName, node, problems }) =>
				problems.map((problem) => (
					<Callout tone="warn">
						<Text
							value={`In the workflow "${workflowName}", on "${node}": ${problemInWords(problem)}`}
						/>
					</Callout>
				)),
			)}
			{unknown.length > 0 && (
				<Callout tone="warn">
					<a href={link({ page: 'unknown' })}>{many(unknown, 'call')}</a> may or may not have taken
					effect. Someone has to check.
				</Callout>
			)}
			{pending.length > 0 && (
				<Callout tone="info">
					<a href={link({ page: 'calls', outcome: 'waiting' })}>{many(pending, 'call')}</a>{' '}
					{pending.length === 1 ? 'waits' : 'wait'} for an approver. The first expires at{' '}
					<Time at={Math.min(...pending.map(({ expiresAt }) => expiresAt))} />.
				</Callout>
			)}
		</>
	);
}

export function OverviewPage({
	view,
	span,
	...framed
}: Framed & { view: Overview; span: 'day' | 'month' }): VNode {
	const [words, other] = span === 'day' ? ['24 hours', '30 days'] : ['30 days', '24 hours'];
	const limits: Array<Column<NearLimit>> = [
		{ title: 'Limit', cell: ({ limit }) => <Text value={namedIn([`limit.${limit}`])} /> },
		{ title: 'Used', cell: ({ used, max }) => `${used} of ${max}` },
		{ title: 'Last call', cell: ({ tool, user }) => <Text value={`${tool}, by ${user}`} /> },
		{ title: 'As of', cell: ({ at }) => <Time at={at} /> },
	];
	return (
		<Frame {...framed} title="What the agents did" section="overview">
			<NeedsAPerson {...view} />
			<Card>
				<header>
					<h2>Calls in the last {words}</h2>
					<p class="muted">
						Times are UTC.{' '}
						<a href={link({ span: span === 'day' ? 'month' : 'day' })}>Show {other}</a>
					</p>
					<Chart periods={view.periods} span={span} />
				</header>
			</Card>
			{view.wouldHave.length > 0 && [
				<h2>Watching: what would have been stopped</h2>,
				<Reasons caption="What would have been stopped" rows={view.wouldHave} empty="" />,
			]}
			{view.reviewer && <ReviewerSection view={view.reviewer} />}
			<h2>Top refusals</h2>
			<Reasons
				caption="Top refusals"
				rows={view.refusals}
				outcome="refused"
				empty="No call was refused in this time."
			/>
			<h2>Limits near their end</h2>
			<Table
				caption="Limits near their end"
				columns={limits}
				rows={view.nearLimits.slice(0, SHOWN)}
				empty="No limit is four fifths used."
			/>
		</Frame>
	);
}

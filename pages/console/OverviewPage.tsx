import type { VNode } from 'preact';
import type { NearLimit, Overview, Ranked } from '../../core/operations';
import { Card, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { SearchForm } from './CallsPage';
import { Chart } from './Chart';
import { Frame, link, type Framed } from './Frame';
import { NeedsAPerson } from './NeedsAPerson';
import { Name, Person, Tool } from './parts';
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
					<Tool name={tool} />
				</a>
			),
		},
		{ title: 'Why', cell: ({ code }) => codeInWords(code) },
		{ title: 'Rule or field', cell: ({ reason }) => <Name value={namedIn([reason])} /> },
		{ title: 'Calls', cell: ({ count }) => count.toLocaleString('en') },
	];
	return <Table caption={caption} columns={columns} rows={rows.slice(0, SHOWN)} empty={empty} />;
}

export function OverviewPage({
	view,
	span,
	...framed
}: Framed & { view: Overview; span: 'day' | 'month' }): VNode {
	const [words, other] = span === 'day' ? ['24 hours', '30 days'] : ['30 days', '24 hours'];
	const limits: Array<Column<NearLimit>> = [
		{ title: 'Limit', cell: ({ limit }) => <Name value={namedIn([`limit.${limit}`])} /> },
		{ title: 'Used', cell: ({ used, max }) => `${used} of ${max}` },
		{ title: 'Last call', cell: ({ tool }) => <Tool name={tool} /> },
		{ title: 'For', cell: ({ user }) => <Person name={user} /> },
		{ title: 'As of', cell: ({ at }) => <Time at={at} brief /> },
	];
	return (
		<Frame {...framed} title="What the agents did" section="overview">
			<SearchForm />
			<NeedsAPerson needs={view} isUpToDate={framed.isUpToDate} />
			<Card>
				<header>
					<h2>Calls in the last {words}</h2>
					<p class="muted">
						<a href={link({ span: span === 'day' ? 'month' : 'day' })}>Show {other}</a>
					</p>
					<Chart periods={view.periods} span={span} timeZone={framed.timeZone} />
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

import type { VNode } from 'preact';
import type { InboxView } from '../core/review';
import { Button, Field, FilterForm, PostForm } from './components/forms';
import { Page, renderPage } from './components/Page';
import { Callout, Fold, Pager, Time } from './components/parts';
import { Table, type Column } from './components/Table';
import { Text } from './components/Text';
import { Value } from './components/Value';
import { ReasonInput } from './controls';
import { SHARED_REASON_FIELD, TICKED_FIELD, verdictField } from './fields';
import { Badges, Changes, VERDICTS } from './RequestCard';
import { personInWords } from './names';
import { explanationOf, relatedWarnings } from './status';
import { titleOf } from './title';
import { revealUnseen } from './visibleText';
import { timeLeft } from './wording';

type Row = InboxView['rows'][number];

const TITLES = { open: 'Open requests', past: 'Past decisions' };

function addressOf({ token }: InboxView, query: Record<string, string | undefined>): string {
	const given = Object.entries({ inbox: token, ...query }).filter(([, value]) => value);
	return `?${new URLSearchParams(given as string[][])}`;
}

/** A held result is decided only on its own page, which shows it. */
const canTick = ({ request }: Row): boolean => request.subject === 'call' && !request.cannotDecide;

function Title(row: Row & { ticks: boolean }): VNode {
	const { id, revision } = row.request;
	const summary = titleOf(row.request);
	const text = <Text value={summary} />;
	return (
		<p class="tick">
			{row.ticks && canTick(row) && (
				<input
					type="checkbox"
					name={verdictField(id, revision)}
					value={TICKED_FIELD}
					aria-label={revealUnseen(summary, (name) => `[${name}]`)}
				/>
			)}
			{row.link ? <a href={row.link}>{text}</a> : text}
		</p>
	);
}

const ASKED_BY: Column<Row> = {
	title: 'Asked by',
	cell: ({ request: { requester } }) => (
		<Text value={personInWords(requester.user) || requester.agent} />
	),
};

function openColumns(now: number): Array<Column<Row>> {
	const details = ({ request }: Row): VNode => (
		<>
			{(request.testRun || request.subject === 'result') && <Badges request={request} now={now} />}
			{relatedWarnings(request).map((warning) => (
				<Callout tone="warn">
					<Text value={warning} />
				</Callout>
			))}
			{request.quorum > 1 && (
				<p class="muted">
					{request.approvals} of {request.quorum} approvals
				</p>
			)}
			{request.proposedArguments && <Changes request={request} />}
			{request.cannotDecide && (
				<p class="muted">
					<Text value={request.cannotDecide} />
				</p>
			)}
			<Fold summary="All values">
				<Value value={request.arguments} />
			</Fold>
		</>
	);
	return [
		{ title: 'Request', cell: (row) => [<Title {...row} ticks />, details(row)] },
		{ title: 'Why', cell: ({ request }) => <Text value={request.reasons.join(' ')} /> },
		ASKED_BY,
		{
			title: 'Expires',
			cell: ({ request }) => <span class="whole">{timeLeft(request.expiresAt - now)}</span>,
		},
	];
}

function pastColumns(now: number): Array<Column<Row>> {
	const outcome = ({ request }: Row): VNode => {
		const why = explanationOf(request);
		return (
			<>
				<Badges request={request} now={now} />
				{why && (
					<p class="muted">
						<Text value={why} />
					</p>
				)}
			</>
		);
	};
	const decided = ({ request: { votes } }: Row): VNode[] | string =>
		votes.length === 0
			? 'Nobody'
			: votes.map(({ approver, verdict, at }) => (
					<p>
						<Text value={approver} /> {VERDICTS[verdict]}{' '}
						<span class="muted">
							<Time at={at} />
						</span>
					</p>
				));
	return [
		{ title: 'Request', cell: (row) => <Title {...row} ticks={false} /> },
		{ title: 'Outcome', cell: outcome },
		ASKED_BY,
		{ title: 'Decided by', cell: decided },
	];
}

export function inboxPage(view: InboxView, timeZone?: string): string {
	const { approver, token, list, filter, rows, waiting, after, next, notice, now } = view;
	const isOpen = list === 'open';
	const nav = Object.entries(TITLES).map(([name, label]) => ({
		label,
		href: addressOf(view, { list: name }),
		current: name === list,
	}));
	const nothing = isOpen ? 'Nothing is waiting for you.' : 'Nothing has been decided yet.';
	const table = (
		<Table
			caption={TITLES[list]}
			columns={isOpen ? openColumns(now) : pastColumns(now)}
			rows={rows}
			empty={after ? 'There are no more.' : filter ? 'Nothing matches this filter.' : nothing}
		/>
	);
	return renderPage(
		<Page title={TITLES[list]} nav={view.onlyPast ? [] : nav} wide>
			<p class="muted">
				For{' '}
				<strong>
					<Text value={approver} />
				</strong>
				, {isOpen ? 'soonest to expire' : 'newest'} first. You can bookmark this page. Keep its
				address to yourself. A request from a workflow that does not use this list is only in the
				message that you were sent.
			</p>
			{notice && (
				<Callout tone="info">
					<Text value={notice} />
				</Callout>
			)}
			{waiting > 0 && (
				<p>
					<strong>Waiting for your answer: {waiting}.</strong>
				</p>
			)}
			<FilterForm keep={{ inbox: token, list }}>
				<Field label="Find" hint="A tool, a value or who asked" name="q" value={filter} />
			</FilterForm>
			{isOpen && rows.some(canTick) ? (
				<PostForm>
					{table}
					<div class="send">
						<ReasonInput name={SHARED_REASON_FIELD} label="Reason for the ticked requests" />
						<div class="choices">
							<Button kind="reject" name={TICKED_FIELD} value="reject">
								Reject ticked
							</Button>
							<Button name={TICKED_FIELD} value="approve">
								Approve ticked
							</Button>
						</div>
					</div>
				</PostForm>
			) : (
				table
			)}
			{(after || next) && (
				<p class="callout warn if-ticked">
					Approve or reject what you have ticked, or untick it, before you turn the page.
				</p>
			)}
			{(after || next) && (
				<Pager next={next && addressOf(view, { list, q: filter, after: next })}>
					{after && <a href={addressOf(view, { list, q: filter })}>Back to the start</a>}
				</Pager>
			)}
		</Page>,
		timeZone,
	);
}

import type { ComponentChildren, VNode } from 'preact';
import type { Draft, RequestView, ReviewView } from '../core/review';
import { Button, PostForm } from './components/forms';
import { Page, renderPage } from './components/Page';
import { Callout } from './components/parts';
import { Text } from './components/Text';
import { EditInputs, NameInput, ReasonInput, VerdictButtons, VerdictRadios } from './controls';
import { reasonField, SHARED_REASON_FIELD } from './fields';
import { RequestCard } from './RequestCard';
import { stateAt } from './status';
import { counted } from './wording';

/** n8n silently drops a form's fields after the 1,000th. Two are kept for the name and a shared reason. */
const FIELD_BUDGET = 998;

const RELOAD_SECONDS = 3;

interface Form {
	controls: Map<RequestView, ComponentChildren>;
	foot?: VNode;
}

export function reviewPage(view: ReviewView, timeZone?: string): string {
	const { requests, now, approver, inboxLink, historyLink, notice } = view;
	const pending = requests.filter((request) => stateAt(request, now) === 'pending');
	const open = pending.filter((request) => !request.cannotDecide);
	const { controls, foot } = requests.length === 1 ? singleForm(view, open) : batchForm(view, open);
	for (const request of pending) {
		if (request.cannotDecide)
			controls.set(
				request,
				<Callout tone="plain">
					<Text value={request.cannotDecide} />
				</Callout>,
			);
	}
	const cards = requests.map((request, index) => (
		<RequestCard request={request} now={now} place={place(view, index)}>
			{controls.get(request)}
		</RequestCard>
	));
	const problems = requests.flatMap((request, index) => (request.problem ? [index + 1] : []));
	const isBatch = requests.length > 1;
	return renderPage(
		<Page
			title={title(view, open)}
			nav={[
				...(inboxLink ? [{ label: 'Open requests', href: inboxLink }] : []),
				...(historyLink ? [{ label: 'Past decisions', href: historyLink }] : []),
			]}
			reloadAfter={view.reload ? RELOAD_SECONDS : undefined}
		>
			{approver && (
				<p class="muted">
					Reviewing as{' '}
					<strong>
						<Text value={approver} />
					</strong>
				</p>
			)}
			{isBatch && (
				<p class="muted">
					{open.length} of {requests.length} open to you
				</p>
			)}
			{notice && (
				<Callout tone="info">
					<Text value={notice} />
				</Callout>
			)}
			{isBatch && problems.length > 0 && (
				<Callout tone="bad">Check your answer to request {problems.join(', ')}.</Callout>
			)}
			{open.length ? (
				<PostForm>
					{cards}
					{foot}
				</PostForm>
			) : (
				cards
			)}
		</Page>,
		timeZone,
	);
}

function title({ requests }: ReviewView, open: RequestView[]): string {
	if (requests.length !== 1)
		return `${open.length ? 'Review ' : ''}${counted(requests.length, 'request')}`;
	if (!open.length) return 'Approval request';
	return open[0].subject === 'result' ? 'Review a held result' : 'Review a request';
}

function place({ requests }: ReviewView, index: number): string {
	return requests.length > 1 ? `${index + 1}.` : '';
}

/** An answer to another revision was given about other values, and is not filled in again. */
function sentFor({ answer }: ReviewView, { id, revision }: RequestView): Draft | undefined {
	const isIts = (sent: Draft): boolean => sent.id === id && (sent.revision ?? 0) === revision;
	return answer?.choices.find(isIts) ?? answer?.drafts?.find(isIts);
}

function nameIfShared({ approver, answer }: ReviewView): ComponentChildren {
	return !approver && <NameInput value={answer?.name} />;
}

function editsWithin(spare: number, request: RequestView, sent: Draft | undefined): VNode {
	return request.editable.length <= spare ? (
		<EditInputs request={request} sent={sent} />
	) : (
		<p class="muted">
			This page has too many fields to let you change these values. Any requests that you decide
			first make room.
		</p>
	);
}

function singleForm(view: ReviewView, open: RequestView[]): Form {
	const controls: Form['controls'] = new Map();
	for (const request of open) {
		const sent = sentFor(view, request);
		controls.set(request, [
			editsWithin(FIELD_BUDGET - 2, request, sent),
			<ReasonInput name={reasonField(request.id)} label="Reason" value={sent?.reason} />,
			nameIfShared(view),
			<VerdictButtons request={request} />,
		]);
	}
	return { controls };
}

/** Fields go to verdicts first, then to edits, and to a reason for each call only if all of those fit. */
function batchForm(view: ReviewView, open: RequestView[]): Form {
	const offered = new Set(open.slice(0, FIELD_BUDGET));
	let spare = FIELD_BUDGET - offered.size - open.filter(({ raise }) => raise).length;
	const ownReasons = open.reduce((sum, { editable }) => sum + editable.length + 1, 0) <= spare;
	const later = (
		<Callout tone="plain">
			Send your decisions on the requests above, and then this one can be decided.
		</Callout>
	);
	const controls: Form['controls'] = new Map(open.map((request) => [request, later]));
	for (const [index, request] of view.requests.entries()) {
		if (!offered.has(request)) continue;
		const sent = sentFor(view, request);
		const edits = editsWithin(Math.max(spare, 0), request, sent);
		if (request.editable.length <= spare) spare -= request.editable.length;
		// The verdict is last, so that a body cut short never holds an approval without its edits.
		controls.set(request, [
			edits,
			ownReasons && (
				<ReasonInput name={reasonField(request.id)} label="Reason" value={sent?.reason} />
			),
			<VerdictRadios request={request} place={place(view, index)} sent={sent} />,
		]);
	}
	const foot = (
		<div class="send">
			{!ownReasons && (
				<ReasonInput
					name={SHARED_REASON_FIELD}
					label="Reason for all your choices"
					value={view.answer?.choices[0]?.reason}
				/>
			)}
			{nameIfShared(view)}
			<p class="muted">Requests that you neither approve nor reject keep waiting.</p>
			<Button>Send decisions</Button>
		</div>
	);
	return { controls, foot };
}

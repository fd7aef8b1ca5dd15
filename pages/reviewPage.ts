import type { Choice, RequestView, ReviewView } from '../core/review';
import {
	editInputs,
	ENTER_GUARD,
	nameInput,
	reasonInput,
	verdictButtons,
	verdictRadios,
} from './controls';
import { reasonField, SHARED_REASON_FIELD } from './fields';
import { callout, layout, link } from './layout';
import { requestCard } from './requestCard';
import { signature, stateAt } from './requestParts';
import { visibleText } from './visibleText';
import { counted } from './wording';

/** n8n silently drops a form's fields after the 1,000th. Two are kept for the name and a shared reason. */
const FIELD_BUDGET = 998;

const TOGETHER =
	'Nothing in this batch goes on until all its requests are decided, and an approval can expire meanwhile.';

interface Form {
	controls: Map<RequestView, string>;
	foot: string;
}

export function reviewPage(view: ReviewView): string {
	const { requests, now } = view;
	const pending = requests.filter((request) => stateAt(request, now) === 'pending');
	const open = pending.filter((request) => !request.cannotDecide);
	const { controls, foot } = requests.length === 1 ? singleForm(view, open) : batchForm(view, open);
	for (const request of pending) {
		if (request.cannotDecide)
			controls.set(request, callout('plain', visibleText(request.cannotDecide)));
	}
	const cards = requests
		.map((request, index) =>
			requestCard(request, now, place(view, index), controls.get(request) ?? ''),
		)
		.join('');
	const problems = requests.flatMap((request, index) => (request.problem ? [index + 1] : []));
	const intro = [
		view.approver ? signature(view.approver) : '',
		requests.length > 1 ? `${open.length} of ${requests.length} open to you` : '',
		view.inboxLink ? link(view.inboxLink, 'All your open requests') : '',
	].filter(Boolean);
	return layout(
		title(view, open),
		[
			intro.length ? `<p class="muted">${intro.join(' · ')}</p>` : '',
			view.notice ? callout('info', visibleText(view.notice)) : '',
			view.together ? callout('plain', TOGETHER) : '',
			requests.length > 1 && problems.length
				? callout('bad', `Check your answer to request ${problems.join(', ')}.`)
				: '',
			open.length
				? `<form method="post" accept-charset="utf-8" autocomplete="off">${ENTER_GUARD}${cards}${foot}</form>`
				: cards,
		].join(''),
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
function sentFor({ answer }: ReviewView, { id, revision }: RequestView): Choice | undefined {
	return answer?.choices.find((choice) => choice.id === id && choice.revision === revision);
}

function nameIfShared({ approver, answer }: ReviewView): string {
	return approver ? '' : nameInput(answer?.name ?? '');
}

function singleForm(view: ReviewView, open: RequestView[]): Form {
	const controls = open.map((request): [RequestView, string] => {
		const sent = sentFor(view, request);
		const reason = reasonInput(reasonField(request.id), 'Reason', sent?.reason ?? '');
		const edits = editsWithin(FIELD_BUDGET - 1, request, sent);
		return [request, edits + reason + nameIfShared(view) + verdictButtons(request)];
	});
	return { controls: new Map(controls), foot: '' };
}

/** Fields go to verdicts first, then to edits, and to a reason for each call only if all of those fit. */
function batchForm(view: ReviewView, open: RequestView[]): Form {
	const offered = new Set(open.slice(0, FIELD_BUDGET));
	let spare = FIELD_BUDGET - offered.size;
	const ownReasons = open.reduce((sum, { editable }) => sum + editable.length + 1, 0) <= spare;
	const controls = new Map(
		open.map((request) => [
			request,
			callout(
				'plain',
				'Send your decisions on the requests above, and then this one can be decided.',
			),
		]),
	);
	view.requests.forEach((request, index) => {
		if (!offered.has(request)) return;
		const sent = sentFor(view, request);
		const edits = editsWithin(spare, request, sent);
		if (request.editable.length <= spare) spare -= request.editable.length;
		const reason = ownReasons
			? reasonInput(reasonField(request.id), 'Reason', sent?.reason ?? '')
			: '';
		// The verdict is last, so that a body cut short never holds an approval without its edits.
		controls.set(request, edits + reason + verdictRadios(request, place(view, index), sent));
	});
	const sharedReason = ownReasons
		? ''
		: reasonInput(
				SHARED_REASON_FIELD,
				'Reason for all your choices',
				view.answer?.choices[0]?.reason ?? '',
			);
	const foot = `<div class="send">${sharedReason}${nameIfShared(view)}<p class="muted">Requests that you neither approve nor reject keep waiting.</p><button>Send decisions</button></div>`;
	return { controls, foot };
}

function editsWithin(spare: number, request: RequestView, sent: Choice | undefined): string {
	return request.editable.length <= spare
		? editInputs(request, sent)
		: '<p class="muted">This page has too many fields to let you change these values. Any requests that you decide first make room.</p>';
}

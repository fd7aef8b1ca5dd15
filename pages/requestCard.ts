import { isObject, valueAt, type Json, type Vote } from '../core';
import type { ApprovalState, RequestView } from '../core/review';
import { callout } from './layout';
import { requesterInWords } from './requesterInWords';
import { badges, deadline, progress, stateAt } from './requestParts';
import { row, valueHtml, valueRows } from './valueHtml';
import { visibleText } from './visibleText';
import { utcTime } from './wording';

const VERDICTS: Record<Vote['verdict'], string> = {
	approve: 'approved',
	reject: 'rejected',
	edit: 'changed the values',
};

const IDENTITIES: Record<Vote['identifiedBy'], string> = {
	link: 'Identified by personal link',
	header: 'Identified by single sign-on',
	typed: 'Name as typed, not verified',
};

/** All that is known of one request, with `controls` at its foot. */
export function requestCard(
	request: RequestView,
	now: number,
	place: string,
	controls: string,
): string {
	const state = stateAt(request, now);
	const open = state === 'pending';
	const facts = request.facts.map(({ path, value }): [string, Json] => [path, value]);
	const reasons = request.reasons.map((reason) => `<li>${visibleText(reason)}</li>`).join('');
	return [
		`<article><header>${badges(request, now)}`,
		`<h2>${place && `<span class="muted">${place}</span> `}${visibleText(request.tool)}</h2>`,
		request.description && `<p>${visibleText(request.description.trim())}</p>`,
		open ? `<p class="muted">${deadline(request, now)} · ${progress(request)}</p>` : '',
		request.testRun
			? callout('info', 'This comes from a test run in the editor. Its effects can still be real.')
			: '',
		state === 'expired'
			? callout('plain', `This request expired at ${utcTime(request.expiresAt)}.`)
			: '',
		request.closedBecause ? callout('plain', visibleText(request.closedBecause)) : '',
		request.problem ? callout('bad', visibleText(request.problem)) : '',
		'</header>',
		open ? '' : section('Recorded decision', votes(request)),
		subject(request, state),
		section('Changed by an approver', changes(request)),
		section(`Why it ${open ? 'needs' : 'needed'} approval`, reasons && `<ul>${reasons}</ul>`),
		section('Facts from your systems', facts.length ? valueRows(facts) : ''),
		section('Who asked', requester(request)),
		open ? section('Decisions so far', votes(request)) : '',
		controls && `<footer>${controls}</footer>`,
		`<p class="reference">Request ${visibleText(request.id)} · revision ${request.revision}</p></article>`,
	].join('');
}

function section(title: string, html: string): string {
	return html && `<section><h3>${title}</h3>${html}</section>`;
}

function subject(request: RequestView, state: ApprovalState): string {
	const values = Object.keys(request.arguments).length
		? valueHtml(request.arguments)
		: '<p class="muted">This call has no values.</p>';
	if (request.subject === 'result') {
		return (
			section('The result that was held', valueHtml(request.result)) +
			section('The call that already ran', values)
		);
	}
	return section(
		state === 'pending' ? 'What will happen if you approve' : 'What was asked',
		values,
	);
}

function requester({ requester: { user, tenant, agent, chain } }: RequestView): string {
	const rows = [
		user && row('User', visibleText(requesterInWords(user))),
		tenant && row('Tenant', visibleText(tenant)),
		agent && row('Agent', visibleText(agent)),
		chain.length ? row('Delegated through', chain.map(visibleText).join(' → ')) : '',
	].join('');
	return rows && `<dl>${rows}</dl>`;
}

function votes(request: RequestView): string {
	const items = request.votes.map(
		(vote) =>
			`<li><p><strong>${visibleText(vote.approver)}</strong> ${VERDICTS[vote.verdict]}</p>` +
			`<p class="muted">${utcTime(vote.at)} · ${IDENTITIES[vote.identifiedBy]}</p>` +
			`${vote.reason && `<blockquote>${visibleText(vote.reason)}</blockquote>`}</li>`,
	);
	return items.length ? `<ol class="votes">${items.join('')}</ol>` : '';
}

function changes({ proposedArguments, arguments: current }: RequestView): string {
	const rows = proposedArguments ? changedRows(proposedArguments, current, []) : '';
	return rows && `<dl>${rows}</dl>`;
}

function changedRows(before: Json | undefined, after: Json | undefined, path: string[]): string {
	if ((isObject(before) && isObject(after)) || (Array.isArray(before) && Array.isArray(after))) {
		return [...new Set([...Object.keys(before), ...Object.keys(after)])]
			.map((key) => changedRows(valueAt(before, [key]), valueAt(after, [key]), [...path, key]))
			.join('');
	}
	if (before === after) return '';
	return row(
		visibleText(path.join('.')),
		`<dl>${row('Proposed', valueHtml(before))}${row('Now', valueHtml(after))}</dl>`,
	);
}

import type { InboxView, RequestView } from '../core/review';
import { layout, link } from './layout';
import { requesterInWords } from './requesterInWords';
import { badges, deadline, progress, signature, stateAt } from './requestParts';
import { visibleText } from './visibleText';
import { counted } from './wording';

const NAMED_TOOLS = 3;

export function inboxPage({ approver, reviews, now }: InboxView): string {
	const cards = reviews
		.map((review) => ({ ...review, requests: pendingByExpiry(review.requests, now) }))
		.filter(({ requests }) => requests.length)
		.sort((a, b) => a.requests[0].expiresAt - b.requests[0].expiresAt)
		.map((review) => reviewCard(review.link, review.requests, now));
	const list =
		cards.join('') || '<article><header><p>Nothing is waiting for you.</p></header></article>';
	return layout('Your open requests', `<p class="muted">${signature(approver)}</p>${list}`);
}

function pendingByExpiry(requests: RequestView[], now: number): RequestView[] {
	return requests
		.filter((request) => stateAt(request, now) === 'pending')
		.sort((a, b) => a.expiresAt - b.expiresAt);
}

function reviewCard(href: string, requests: RequestView[], now: number): string {
	const [first] = requests;
	const tools = [...new Set(requests.map(({ tool }) => tool))];
	const names =
		tools.slice(0, NAMED_TOOLS).map(visibleText).join(', ') +
		(tools.length > NAMED_TOOLS ? ', …' : '');
	const single = requests.length === 1;
	return [
		`<article><header>${badges(first, now)}`,
		`<h2>${link(href, single ? names : `${counted(requests.length, 'request')}: ${names}`)}</h2>`,
		single
			? `<p>Asked by ${visibleText(requesterInWords(first.requester.user) || first.requester.agent)}</p>`
			: '',
		single ? first.reasons.map((reason) => `<p>${visibleText(reason)}</p>`).join('') : '',
		`<p class="muted">${deadline(first, now)}${single ? ` · ${progress(first)}` : ''}</p>`,
		'</header></article>',
	].join('');
}

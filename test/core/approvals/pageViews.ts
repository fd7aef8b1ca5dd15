import * as fc from 'fast-check';
import type { InboxView, RequestView, ReviewView } from '../../../core/approvals/view';

export const NOW = Date.UTC(2030, 0, 15, 9, 30);

export function request(overrides: Partial<RequestView> = {}): RequestView {
	return {
		id: 'r1',
		revision: 0,
		subject: 'call',
		state: 'pending',
		tool: 'issue_refund',
		summary: 'issue_refund: orderId ORD-10442, amount 750',
		headline: [
			['orderId', 'ORD-10442'],
			['amount', '750'],
		],
		buttons: { approve: 'guard:a', reject: 'guard:r' },
		description: 'Refund part or all of an order.',
		arguments: { orderId: 'ORD-10442', amount: 750, note: 'Arrived damaged' },
		redact: [],
		editable: [],
		requester: { user: 'customer-17', tenant: 'acme', agent: 'support-agent', chain: [] },
		reasons: ['Refunds above 500 need approval.'],
		facts: [{ path: 'order.total', value: 900 }],
		quorum: 1,
		approvals: 0,
		votes: [],
		expiresAt: NOW + 225 * 60_000,
		testRun: false,
		...overrides,
	};
}

export function review(requests: RequestView[], overrides: Partial<ReviewView> = {}): ReviewView {
	return { approver: 'finance@example.com', requests, now: NOW, ...overrides };
}

export function batch(size: number, overrides: Partial<RequestView> = {}): RequestView[] {
	return Array.from({ length: size }, (_, i) => request({ id: `r${i}`, ...overrides }));
}

const AWKWARD = [
	...[
		'<x-mark>',
		'</textarea>',
		'</title>',
		'<!--',
		'" x-mark="',
		"'",
		'&lt;',
		'&#46;',
		'%41',
		'+',
		'~003a',
		':',
	],
	...[
		'\n',
		'\r',
		'\r\n',
		'\t',
		'\0',
		' ',
		'\u0085',
		'\u00a0',
		'\u200b',
		'\u2028',
		'\u202e',
		'\u2066',
		'\ufeff',
	],
	...['\ud800', '\u{e0041}', '\u3164', '😀', 'a', '5'],
];

export const awkwardText = fc
	.array(
		fc.oneof(
			{ weight: 5, arbitrary: fc.constantFrom(...AWKWARD) },
			fc.string({ unit: 'binary', maxLength: 3 }),
		),
		{ maxLength: 8 },
	)
	.map((pieces) => pieces.join(''));

/** A request with `text` wherever a text can be. */
export function requestFullOf(text: string): RequestView {
	return request({
		id: text,
		tool: text,
		summary: text,
		headline: [[text, text]],
		message: text,
		description: text,
		arguments: { [text]: text, list: [[[[[{ [text]: text }]]]]], long: text.repeat(700) },
		proposedArguments: { [text]: [text] },
		result: text,
		requester: { user: text, tenant: text, agent: text, chain: [text] },
		reasons: [text],
		facts: [{ path: text, value: text }],
		votes: [{ approver: text, identifiedBy: 'typed', verdict: 'edit', reason: text, at: NOW }],
		closedBecause: text,
		problem: text,
	});
}

export function inbox(requests: RequestView[], overrides: Partial<InboxView> = {}): InboxView {
	const rows = requests.map((one) => ({ link: '?review=a', request: one }));
	return {
		approver: 'finance@example.com',
		token: 't',
		list: 'open',
		filter: '',
		rows,
		now: NOW,
		...overrides,
	};
}

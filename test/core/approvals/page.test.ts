import * as fc from 'fast-check';
import { inboxPage } from '../../../pages/inboxPage';
import { messagePage } from '../../../pages/messagePage';
import { reviewPage } from '../../../pages/reviewPage';
import { awkwardText, batch, inbox, NOW, request, requestFullOf, review } from './pageViews';

const ENTITIES = { quot: '"', amp: '&', lt: '<' };
const textOf = (html) =>
	html
		.slice(html.indexOf('<body>'))
		.replace(/<\/(dt|dd|p|h\d)>/g, ' ')
		.replace(/<[^>]*>/g, '')
		.replace(/&(\w+);/g, (_, name) => ENTITIES[name]);
const shown = (overrides) => textOf(reviewPage(review([request(overrides)])));

describe('untrusted text', () => {
	it('adds no markup and no unseen character to any page', async () => {
		await fc.assert(
			fc.property(awkwardText, (text) => {
				const full = requestFullOf(text);
				const requests = [full, { ...full, subject: 'result' as const, cannotDecide: text }];
				const pages = [
					reviewPage(review(requests, { approver: text, notice: text })),
					inboxPage(inbox([full], { approver: text })),
					inboxPage(inbox([full], { list: 'past', notice: text })),
					messagePage(text, text),
				];
				for (const page of pages) {
					expect(page).not.toMatch(/<x-mark|<!--|x-mark="/);
					expect(page.replace(/[ \n]|(?<=\d)\u00a0/g, '')).not.toMatch(/[\p{C}\p{Z}\u3164]/u);
					expect(page.split('</title>')).toHaveLength(2);
				}
			}),
			{ seed: 4, numRuns: 100 },
		);
	});

	it('can be read back exactly from what is shown', async () => {
		await fc.assert(
			fc.property(awkwardText, (text) => {
				const [, html] = /<dd><span class="text[^"]*">&quot;<bdi>(.*?)<\/bdi>/s.exec(
					reviewPage(review([request({ arguments: { text } })])),
				)!;
				const read = html.replace(
					/<mark>(?:U\+(\w+)|(␣+))<\/mark>|<mark>↵<\/mark>|&(\w+);/g,
					(_, hex, blanks, name) =>
						hex
							? String.fromCodePoint(parseInt(hex, 16))
							: (ENTITIES[name] ?? ' '.repeat(blanks?.length ?? 0)),
				);
				expect(read).toBe(text);
			}),
			{ seed: 4, numRuns: 300 },
		);
	});

	it('tells types and outer blanks apart', () => {
		expect(
			shown({ arguments: { a: 5, b: '5', c: ' 5  ', d: null, e: 'null', f: '', g: [], h: {} } }),
		).toContain('A 5 B "5" C "␣5␣␣" D null E "null" F "" G [] H {}');
	});

	it('leaves an amount as it is written, and keeps names that would read alike', () => {
		expect(
			shown({ arguments: { total: '1\u202f200,00\u00a0€', to: { id: 1, _id: 2 } } }),
		).toContain('Total "1\u202f200,00\u00a0€" To id 1 _id 2');
	});

	it('keeps the end of long, wide and deep values', () => {
		const text = shown({
			arguments: {
				long: `${'x'.repeat(50_000)}END1`,
				wide: [...Array(500).fill(0), 'END2'],
				deep: [[[[[[[['END3']]]]]]]],
			},
		});
		for (const end of ['END1', 'END2', 'END3']) expect(text).toContain(end);
	});
});

describe('review page', () => {
	const vote = {
		approver: 'controller',
		identifiedBy: 'typed',
		verdict: 'approve',
		reason: 'Checked',
		at: NOW,
	};

	it('shows the call, its context and the votes so far', () => {
		const text = shown({ quorum: 2, approvals: 1, votes: [vote], testRun: true });
		for (const part of [
			'Issue refund',
			'Amount 750',
			'User customer-17',
			'Refunds above 500',
			'Order › Total 900',
			'3 h 45 min left, until 15 Jan 2030, 13:15 UTC',
			'1 of 2 approvals',
			'controller approved 15 Jan 2030, 09:30 UTC · Name as typed, not verified Checked',
			'Test run',
		]) {
			expect(text).toContain(part);
		}
	});

	it('sets only the edited values against the proposed ones', () => {
		expect(
			shown({ proposedArguments: { a: [1, 2], b: 1 }, arguments: { a: [1, '2'], b: 1, c: null } }),
		).toMatch(
			/Changed by an approver A › 2 Asked 2 Changed to "2" +C Asked not set Changed to null +Why/,
		);
	});

	it('asks whether to release a held result', () => {
		expect(shown({ subject: 'result', result: { total: 12 } })).toMatch(
			/held Total 12 .*Release this result/s,
		);
	});

	it.each([
		[{ state: 'approved', votes: [vote] }, 'Recorded decision controller approved'],
		[{ state: 'used', outcome: { kind: 'done' } }, 'Approved and done'],
		[{ state: 'rejected' }, 'Rejected'],
		[{ state: 'expired' }, 'expired at'],
		[{ expiresAt: NOW }, 'expired at'],
		[{ state: 'revoked', closedBecause: 'Wrong order' }, 'Wrong order'],
		[{ state: 'void' }, 'No longer valid'],
		[{ cannotDecide: 'You asked for this.' }, 'You asked for this.'],
	])('has no controls for %j', (overrides: object, words) => {
		const page = reviewPage(
			review([request({ editable: [{ path: 'amount', value: 750 }], ...overrides })]),
		);
		expect(page).not.toMatch(/<(form|input|button|textarea)/);
		expect(textOf(page)).toContain(words);
	});

	it('fills in an earlier answer only for the revision that it was about', () => {
		const answer = {
			name: '',
			choices: [
				{
					id: 'r0',
					revision: 0,
					verdict: 'approve' as const,
					reason: '',
					edits: { amount: '612' },
				},
			],
		};
		const page = (revision) =>
			reviewPage(
				review(batch(2, { revision, editable: [{ path: 'amount', value: 750 }] }), { answer }),
			);
		expect(page(0)).toMatch(/value="612".*value="approve" checked/s);
		expect(page(1)).not.toMatch(/value="612"|" checked/);
	});
});

it('an empty inbox says so', () => {
	expect(inboxPage(inbox([]))).toContain('Nothing is waiting');
});

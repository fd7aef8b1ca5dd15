import * as fc from 'fast-check';
import { notification } from '../../../pages/notification';
import { awkwardText, batch, NOW, request, requestFullOf } from './pageViews';

const url = 'https://n8n.example.com/review?r=1&s=2';
const notify = (requests) => notification({ approver: 'finance', url, requests });

describe('notification', () => {
	it('says what, who, why and by when, and links once', () => {
		const { subject, text, html, expiresAt } = notification(
			{ approver: 'finance', url, requests: [request({ message: 'It came broken' })] },
			'Europe/Berlin',
		);
		expect(subject).toBe('Approval needed: Issue refund: Order ID ORD-10442, Amount 750');
		expect(expiresAt).toBe('2030-01-15T13:15:00.000Z');
		for (const part of [
			'customer-17',
			'Refunds above 500',
			'Amount: ',
			'It came broken',
			'14:15 Berlin time',
		]) {
			expect(text).toContain(part);
			expect(html).toContain(part);
		}
		expect(text.split('\n')).toContain(url);
		expect(html.match(/href="[^"]*"/g)).toEqual([
			'href="https://n8n.example.com/review?r=1&#38;s=2"',
		]);
	});

	it('leaves out redacted values, secrets, facts and held results', () => {
		const token = `ghp_${'a1B2'.repeat(9)}`;
		const sent = notify([
			request({
				subject: 'result',
				result: 'HIDDEN',
				facts: [{ path: 'f', value: 'HIDDEN' }],
				arguments: {
					cards: [{ holder: 'HIDDEN', kind: 'debit' }],
					password: 'HIDDEN',
					note: `use ${token}`,
				},
				reasons: [`Saw ${token}`],
				message: 'The card is in the name of HIDDEN',
				redact: ['cards.*.holder'],
			}),
		]);
		expect(sent.text).toContain('debit');
		expect(JSON.stringify(sent)).not.toMatch(/HIDDEN|a1B2/);
	});

	it('gives untrusted text no line, quote, tag or header of its own', async () => {
		await fc.assert(
			fc.property(awkwardText, (value) => {
				const { subject, text, html } = notify([
					{ ...requestFullOf(value), arguments: { [value]: value } },
				]);
				expect(subject).toMatch(/^[^\p{C}\p{Zl}\p{Zp}<>]{1,140}$/u);
				expect(text.split('\n')).toHaveLength(
					notify([request({ arguments: { a: 1 }, message: value })]).text.split('\n').length,
				);
				expect(text).toMatch(/^ {2}• Why: "[^"]*"$/m);
				expect(text.replace(/[ \n]|(?<=\d)\u00a0/g, '')).not.toMatch(/[\p{C}\p{Z}<>]/u);
				expect(html).not.toMatch(/<x-mark|<!--|x-mark="/);
			}),
			{ seed: 4, numRuns: 200 },
		);
	});

	it.each([
		['https://pay.example/x', 'https꞉//pay․example/x'],
		['<!channel> @here', '‹!channel› ＠here'],
		['[Approve](tel:1)', '⟦Approve⟧(tel꞉1)'],
		['192.0.2.1', '192.0․2.1'],
		['ann@acme.example', 'ann＠acme․example'],
		['evt_8f3k2', 'evt＿8f3k2'],
		['pay&#46;example', 'pay＆#46;example'],
		['*Approved* `x`', '∗Approved∗ ˋxˋ'],
		['Paid 12.50 at 10:30. Thanks', 'Paid 12.50 at 10:30. Thanks'],
	])('writes %s as %s', (note, written) => {
		expect(notify([request({ arguments: { note } })]).text).toContain(`Note: "${written}"`);
	});

	it('stays short, and counts what it leaves out', () => {
		const wide = Object.fromEntries(
			Array.from({ length: 50 }, (_, i) => [`${i}${'k'.repeat(99)}`, '\u200b'.repeat(5000)]),
		);
		const { subject, text, html, expiresAt } = notify([
			...batch(499, { arguments: wide }),
			request({ expiresAt: NOW }),
		]);
		expect(subject).toBe(
			'Approval needed: Issue refund: Order ID ORD-10442, Amount 750, and 499 more',
		);
		expect(text).toContain('And 499 more requests.');
		expect(text.length).toBeLessThan(1600);
		expect(html.length).toBeLessThan(4000);
		expect(expiresAt).toBe(new Date(NOW).toISOString());
	});
});

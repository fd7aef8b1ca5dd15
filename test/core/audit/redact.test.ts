import * as fc from 'fast-check';
import { forAudit, redact, redactText } from '../../../core/text/redact';
import type { Json } from '../../../core/base/json';

// Put together here, so that secret scanners do not take this file for a leak.
const TAIL = 'Zq7x'.repeat(9);
const KEYS = [
	...['sk-', 'sk-proj-', 'sk-ant-api03-', 'sk_live_', 'whsec_', 'ghp_', 'github_pat_', 'glpat-'],
	...['xoxb-', 'AIza', 'ya29.', 'hf_', 'npm_', `SG.${TAIL}.`, `eyJ${TAIL}.${TAIL}.`],
]
	.map((prefix) => prefix + TAIL)
	.concat(`AKIA${'Z7'.repeat(8)}`);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

describe('redactText', () => {
	it.each(KEYS)('hides %s, in prose, after an escape and in a name', (key) => {
		expect(redactText(`use ${key} now`)).toBe('use [redacted] now');
		expect(redactText(`a\\n${key}`)).toBe('a\\n[redacted]');
		expect(redact({ [key]: 1 })).toEqual({ '[redacted]': 1 });
	});

	it.each([
		['sent Bearer abc123def456', 'sent Bearer [redacted]'],
		[`sent Basic ${btoa('mia:hunter2')}`, 'sent Basic [redacted]'],
		['Authorization: Token abc\nHost: a', 'Authorization: [redacted]\nHost: a'],
		['Cookie: a=1; b=2', 'Cookie: [redacted]'],
		['/x?password=hunter2&page=2', '/x?password=[redacted]&page=2'],
		['DB_PASSWORD = "two words"', 'DB_PASSWORD = "[redacted]"'],
		['{"apiKey":"a\\"b","n":1}', '{"apiKey":"[redacted]","n":1}'],
		['"{\\"secret\\":\\"a b\\",\\"n\\":1}"', '"{\\"secret\\":\\"[redacted]\\",\\"n\\":1}"'],
		['postgres://mia:p@ss@db.test/shop', 'postgres://[redacted]@db.test/shop'],
		[`a ${pem('BEGIN')}\nMIIE\n${pem('END')} b`, 'a [redacted] b'],
		[`a ${pem('BEGIN')}\nMIIE`, 'a [redacted]'],
		['4242 4242 4242 4242 123', '[redacted] 123'],
		['5555555555554444, 3782-822463-10005', '[redacted], [redacted]'],
	])('%s', (text, redacted) => {
		expect(redactText(text)).toBe(redacted);
		expect(redactText(redacted)).toBe(redacted);
	});

	it.each([
		'Basic economy, basic membership and bearer instruments',
		'task-management-for-small-teams-2024',
		'4242424242424241 at 1766689171000, ratio 0.4242424242424242',
		'https://shop.test:8443/users/@mia?pageToken=abc',
		'550e8400-e29b-41d4-a716-446655440000',
	])('leaves %s', (text) => {
		expect(redactText(text)).toBe(text);
	});
});

describe('redact', () => {
	it('hides secret-named fields, and not their harmless neighbours', () => {
		const kept = { nextPageToken: 'a', max_tokens: 5, idempotencyKey: 'k', hasPassword: true };
		expect(redact({ ...kept, a: [{ 'X-Api-Key': 'a', clientSecret: { b: 1 }, cvv: 1 }] })).toEqual({
			...kept,
			a: [{ 'X-Api-Key': '[redacted]', clientSecret: '[redacted]', cvv: '[redacted]' }],
		});
	});

	it.each(['items.*.note', 'items.note', 'items.0.note'])('hides the path %s in a copy', (path) => {
		const value = { items: [{ note: 'a', sku: 'b' }], note: 'c' };
		expect(redact(value, [path])).toEqual({ items: [{ note: '[redacted]', sku: 'b' }], note: 'c' });
		expect(value.items[0].note).toBe('a');
	});

	it('keeps __proto__ as data, and bounds depth', () => {
		const text = '{"__proto__":{"a":1}}';
		expect(JSON.stringify(redact(JSON.parse(text)))).toBe(text);
		const deep = JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
		expect(JSON.stringify(redact(deep))).toContain('[nested too deeply]');
	});
});

describe('forAudit', () => {
	it('shows no part of a secret, wherever the cut falls', () => {
		for (let length = 3990; length < 4100; length++) {
			const text = `${'x'.repeat(length)} ${KEYS[0]} ${'y'.repeat(200)}`;
			expect(forAudit(text)).not.toMatch(/sk-|Zq7/);
		}
	});

	it('survives a secret of many megabytes', () => {
		expect(forAudit(`sk-A${'a'.repeat(12e6)}`)).toBe('[redacted]');
	});

	it('keeps the fields after a long one', () => {
		expect(forAudit({ page: 'x'.repeat(1e6), id: 7 })).toEqual({
			page: expect.stringContaining('[cut: '),
			id: 7,
		});
	});

	it('stays within 4 kB', async () => {
		await fc.assert(
			fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(300), (part, copies) => {
				const list = Array(copies).fill(part) as Json[];
				const value = { list, text: JSON.stringify(list), fields: { ...list } as unknown as Json };
				expect(Buffer.byteLength(JSON.stringify(forAudit(value)))).toBeLessThanOrEqual(4096);
			}),
			{ seed: 1, numRuns: 60 },
		);
	});
});

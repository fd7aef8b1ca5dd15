import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { exportAudit } from '../../../core/audit/exportAudit';
import { verifyExport } from '../../../core/audit/verifyExport';
import { storeWith } from './storeWith';

const exported = (store, query = {}, format = 'jsonl') => text(exportAudit(store, query, format));
const linesOf = async (store, query?) => (await exported(store, query)).trimEnd().split('\n');

describe('JSON Lines', () => {
	test('streams in pieces, in either order, and ends where the log did at the start', async () => {
		const store = await storeWith(Array(1_200).fill({}));
		const seqs = async (query) => (await linesOf(store, query)).map((line) => JSON.parse(line).seq);
		const all = Array.from({ length: 1_200 }, (_, n) => n + 1);
		expect(await seqs({})).toEqual(all);
		expect(await seqs({ newestFirst: true })).toEqual(all.toReversed());

		const sizes = [];
		for await (const piece of exportAudit(store, {}, 'jsonl')) {
			sizes.push(piece.split('\n').length - 1);
			await store.transact((tx) => tx.audit(JSON.parse(piece.split('\n')[0])));
		}
		expect(sizes).toEqual([500, 500, 200]);
	});

	test('verifies from a stream, whatever its text holds', async () => {
		const odd = { acting_user: 'a\u2028b\u2029\r\n\0\ud800' };
		const store = await storeWith([odd, { details: JSON.parse('{"b":1,"2":2,"__proto__":3}') }]);
		const lines = createInterface({ input: Readable.from(exportAudit(store, {}, 'jsonl')) });
		expect(await verifyExport(lines, store.secret)).toMatchObject({ ok: true, rows: 2 });
	});

	test('verifies a time range, and after retention, saved with a BOM and CRLF', async () => {
		const store = await storeWith([{}], [{}], [{}], [{}]);
		const range = await linesOf(store, { from: 2_000, to: 4_000 });
		expect(await verifyExport(range, store.secret)).toMatchObject({ ok: true, rows: 2 });
		await store.pruneAudit(3_000);
		const saved = `\uFEFF${(await exported(store)).replaceAll('\n', '\r\n')}`.split('\n');
		const { head } = await store.auditBounds();
		expect(await verifyExport(saved, store.secret, head)).toEqual({ ok: true, rows: 3, head });
	});

	test.each([
		['an edit', ([a, b, c]) => [a, b.replace('allow', 'deny'), c]],
		['an added field', ([a, b, c]) => [a, b.replace('{', '{"note":"x",'), c]],
		['a repeated field', ([a, b, c]) => [a, b.replace('{', '{"outcome":"deny",'), c]],
		['a field set to null', ([a, b, c]) => [a, b.replace('"skipped"', 'null'), c]],
		['a broken line', ([a, b, c]) => [a, b.slice(9), c]],
		['a removal', ([a, , c]) => [a, c]],
		['a swap', ([a, b, c]) => [a, c, b]],
		['a cut start', ([, b, c]) => [b, c]],
		['a cut end', ([a]) => [a]],
	])('fails at %s', async (_, change) => {
		const store = await storeWith([{}, {}, {}]);
		const { head } = await store.auditBounds();
		const result = await verifyExport(change(await linesOf(store)), store.secret, head);
		expect(result).toMatchObject({ ok: false, seq: 2 });
	});

	test('fails with another secret, and on an empty file', async () => {
		const store = await storeWith([{}]);
		expect(await verifyExport(await linesOf(store), 'another')).toMatchObject({
			ok: false,
			seq: 1,
		});
		expect(await verifyExport([''], store.secret)).toMatchObject({ ok: false, rows: 0 });
	});
});

describe('CSV', () => {
	test('has a header even with no rows', async () => {
		const pieces = await Array.fromAsync(exportAudit(await storeWith(), {}, 'csv'));
		expect(pieces).toEqual([
			expect.stringMatching(/^\uFEFFseq,timestamp,event,.*,details,mac\r\n$/),
		]);
	});

	test.each([
		['plain', '"plain"'],
		['say "hi",\nbye', '"say ""hi"",\nbye"'],
		['=1+1', `"'=1+1"`],
		['+1', `"'+1"`],
		['-1', `"'-1"`],
		['@SUM(A1)', `"'@SUM(A1)"`],
		[' =1', `"' =1"`],
		['＝1', `"'＝1"`],
		['a;=1', `"a;'=1"`],
	])('writes %j as text', async (value, cell) => {
		const store = await storeWith([{ refusal_code: value }]);
		expect(await exported(store, {}, 'csv')).toContain(`"policy","allow",${cell},"",`);
	});
});

import * as fc from 'fast-check';
import { callId } from '../../../core/operations/callSummary';
import { forgetCalls, indexCalls } from '../../../core/operations/indexCalls';
import { allCalls, pageOfCalls } from '../../../core/operations/listCalls';
import { addPostings, callsWith, posting, termHash } from '../../../core/operations/termIndex';
import { writtenRequest } from '../../../n8n';
import { KINDS, useRig, type Rig } from '../steps/rig';
import { input, refunds, success, times } from '../steps/shop';

const openRig = useRig();

async function all<One>(source: AsyncIterable<One>) {
	const list: One[] = [];
	for await (const one of source) list.push(one);
	return list;
}

async function found({ store }: Rig, search: string, more = {}) {
	await indexCalls(store);
	return (await all(allCalls(store, { search, ...more }))).map(
		({ proposed }) => proposed!['orderId'],
	);
}

describe.each(KINDS)('%s', (kind) => {
	test('a call is found by any value, however it is typed', async () => {
		const rig = await openRig(kind, refunds());
		await rig.deliver({
			args: { orderId: 'ORD-1042', amount: 12.5, note: 'For Jörg Müller, 東京都' },
			caller: { user: 'workflow:7/whatsapp:447700900456' },
			userMessage: 'The kettle leaks. IBAN DE89 3704 0044 0532 0130 00',
			outcome: success({ refund: { id: 'RF77' } }),
		});
		await rig.deliver({ args: { orderId: 10420, amount: 900 }, userMessage: 'The kettle is fine' });
		await rig.deliver({ args: { orderId: 'ORD-7', amount: 'much' } });
		const searches = {
			'ORD-1042': ['ORD-1042'],
			' ord1042 ': ['ORD-1042'],
			'001042': ['ORD-1042'],
			'#1042': ['ORD-1042'],
			'12,50': ['ORD-1042'],
			'900.00': [10420],
			'muller JORG': ['ORD-1042'],
			東京: ['ORD-1042'],
			'rf-77': ['ORD-1042'],
			'+44 7700 900456': ['ORD-1042'],
			DE89370400440532013000: ['ORD-1042'],
			kettle: [10420, 'ORD-1042'],
			'kettle fine': [10420],
			much: ['ORD-7'],
			'104': [],
			'ORD-0012': [],
			'ORD 12': ['ORD-1042'],
			'kettle much': [],
			"%' --": [],
		};
		for (const [search, orders] of Object.entries(searches))
			expect([search, await found(rig, search)]).toEqual([search, orders]);
		expect(await found(rig, 'kettle', { user: '447700900456' })).toEqual(['ORD-1042']);
		expect(await found(rig, 'ord', { outcome: 'refused' })).toEqual(['ORD-7']);
		expect(JSON.stringify(await rig.store.list({ kind: 'termPage', limit: 9 }))).not.toContain(
			'kettle',
		);
	});

	test('pages through many calls, old and new, and forgets those that retention removed', async () => {
		const rig = await openRig(kind, refunds());
		const note = (i) => times(150, (word) => `w${i}x${word}y`).join(' ');
		for (let batch = 0; batch < 3; batch++) {
			const orders = times(80, (i) => batch * 80 + i);
			await rig
				.execution()
				.validate(orders.map((i) => ({ args: { orderId: i, note: `common ${note(i)}` } })));
			rig.advance('1h');
			await indexCalls(rig.store);
		}
		expect((await rig.store.list({ kind: 'termPage', limit: 999 })).length).toBeGreaterThan(256);
		expect([await found(rig, 'common w3x7y'), await found(rig, 'w239x0y')]).toEqual([[3], [239]]);
		const paged = [];
		for (
			let page;
			!page || page.next;
			paged.push(...page.calls.map(({ proposed }) => proposed.orderId))
		)
			page = await pageOfCalls(rig.store, { search: 'common' }, 60, page?.next);
		expect(paged).toEqual(times(240, (i) => 239 - i));

		await rig.store.pruneAudit(rig.now - 150 * 60_000);
		await forgetCalls(rig.store);
		expect(await all(callsWith(rig.store, 'common', Infinity))).toHaveLength(160);
		expect(await rig.store.read('callRows', callId(80))).toBeUndefined();
	});
});

test('a term gives each of its calls once, the newest first, however late it was added to them', async () => {
	const filler = posting('00000000', 1).repeat(21_000);
	const batches = fc.array(fc.tuple(fc.array(fc.nat(999), { maxLength: 5 }), fc.boolean()), {
		minLength: 5,
		maxLength: 12,
		size: 'max',
	});
	await fc.assert(
		fc.asyncProperty(batches, async (given) => {
			const { store } = await openRig('embedded', refunds());
			const seqs = new Set<number>();
			for (const [i, [picks, isFull]] of given.entries()) {
				const upTo = (i + 1) * 10;
				const added = picks.map((pick) => 1 + (pick % upTo));
				added.forEach((seq) => seqs.add(seq));
				const postings = added.map((seq) => posting(termHash(store, 'term'), seq)).join('');
				await store.transact((tx) => addPostings(tx, postings + (isFull ? filler : ''), upTo));
			}
			expect(await all(callsWith(store, 'term', Infinity))).toEqual(
				[...seqs].sort((a, b) => b - a),
			);
		}),
		{ seed: 26, numRuns: 12 },
	);
});

describe('the message that led to a call', () => {
	async function asked(registry, userMessage) {
		const rig = await openRig('embedded', registry);
		await rig.deliver({ userMessage });
		return (await rig.audit({ event: 'validate' }))[0].details.asked;
	}

	test('is kept short and without secrets, and a secret is not found', async () => {
		expect(await asked(refunds(), 'My card is 4111 1111 1111 1111, thanks')).toBe(
			'My card is [redacted], thanks',
		);
		expect(await asked(refunds(), { password: 'open the gate', text: 'Hello' })).not.toContain(
			'gate',
		);
		expect(await asked(refunds(), 'word '.repeat(50_000))).toHaveLength(501);
	});

	test('is not kept if any tool keeps an argument out of the log', async () => {
		const withTool = (redact) =>
			refunds(
				{},
				{ tools: { enrol: { class: 4, input: input({ ssn: { type: 'string' } }), redact } } },
			);
		expect(await asked(withTool(['ssn']), 'It is 123-45')).toBeUndefined();
		expect(await asked(withTool(['salary']), 'It is 123-45')).toBe('It is 123-45');
	});

	test.each([
		[
			'webhook',
			{ body: { id: 'x'.repeat(99), name: 'Ann Lee', text: 'Please refund it' } },
			{ text: 'Please refund it' },
		],
		[
			'webhook',
			{ body: { output: '{ "tool": "pay" }', orders: [{ note: 'Of another person' }] } },
			undefined,
		],
		[
			'emailReadImap',
			{ subject: 'Leak', textHtml: '<p>It leaks a lot</p>', textPlain: 'It leaks' },
			{ subject: 'Leak', textPlain: 'It leaks' },
		],
		['scheduleTrigger', { 'Readable date': 'January 1st 2030' }, undefined],
	])('under %s is the text that was written', (type, json, written) => {
		const node = { name: 'Trigger', type: `n8n-nodes-base.${type}` };
		expect(writtenRequest([{ node, json }] as never)).toEqual(written);
	});
});

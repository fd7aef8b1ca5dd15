import { KINDS, said, tally, useRig } from './rig';
import { KEYED, ORDER_TOTAL, refund, refunds, success, times, TIMEOUT, TRANSIENT } from './shop';

const openRig = useRig();
const keysSent = (rig) => rig.effects.map(({ idempotencyKey }) => idempotencyKey);

describe.each(KINDS)('%s', (kind) => {
	test('a retry with a new call id gets the first result, after a restart too', async () => {
		const rig = await openRig(kind, refunds());
		await rig.deliver(refund(5, 'r1', { id: 'c1', outcome: success({ refundId: 'R-1' }) }));
		await rig.restart();
		expect(await rig.deliver(refund(5, 'r1', { id: 'c2' }))).toMatchObject({
			duplicate: true,
			result: { refundId: 'R-1' },
			call: { id: 'c2', run: { idempotencyKey: keysSent(rig)[0] } },
		});
		expect(rig.effects).toHaveLength(1);
	});

	test('20 deliveries at once, on two connections, have one effect and one result', async () => {
		const rig = await openRig(kind, refunds());
		const checked = await Promise.all(times(10, () => rig.checked(refund())));
		await rig.restart();
		checked.push(...(await Promise.all(times(10, () => rig.checked(refund())))));
		const answers = await Promise.all(
			checked.map(async ({ execution, answers: allowed }) => {
				const claimed = await execution.claim(allowed, {}, 60_000);
				execution.act(claimed);
				return (await execution.verify(claimed))[0];
			}),
		);
		expect([tally(answers), rig.effects.length]).toEqual([{ ran: 1, duplicate: 19 }, 1]);
		expect(answers).toMatchObject(times(20, () => ({ result: { n: 1 } })));
	});

	test('50 keys at once, then each again, have 50 effects', async () => {
		const rig = await openRig(kind, refunds({ once: KEYED }));
		const round = () => Promise.all(times(50, (i) => rig.deliver(refund(5, `r${i}`))));
		expect([tally(await round()), tally(await round())]).toEqual([{ ran: 50 }, { duplicate: 50 }]);
		expect([rig.effects.length, new Set(keysSent(rig)).size]).toEqual([50, 50]);
	});
});

const ANY = { input: { type: 'object' } };
const BY_ORDER = { once: { key: 'args.orderId' } };
const sent = (args, caller = {}) => ({ args, caller: { request: 'r1', ...caller } });

// prettier-ignore
test.each([
	['keys in another order', ANY, sent('{"a":1,"b":{"x":1,"y":2}}'), sent('{"b":{"y":2,"x":1},"a":1}'), 'duplicate'],
	['id beside ID in another order', ANY, sent('{"id":1,"ID":2}'), sent('{"ID":2,"id":1}'), 'duplicate'],
	['id and ID swapped', ANY, sent({ id: 1, ID: 2 }), sent({ id: 2, ID: 1 }, { request: 'r2' }), 'ran'],
	['a list in another order', ANY, sent({ a: [1, 2] }), sent({ a: [2, 1] }, { request: 'r2' }), 'ran'],
	['5 and 5.0', {}, sent('{"amount":5}'), sent('{"amount":5.0}'), 'duplicate'],
	['the same once normalized', { normalize: { note: 'trim' } }, sent({ note: 'a' }), sent({ note: ' a ' }), 'duplicate'],
	['another session', {}, sent({}), sent({}, { session: 's2' }), 'duplicate'],
	['another request', {}, sent({}), sent({}, { request: 'r2', session: 's2' }), 'ran'],
	['another user', {}, sent({}), sent({}, { user: 'bob' }), 'ran'],
	['a named key, another user', BY_ORDER, sent({ orderId: 'A' }), sent({ orderId: 'A' }, { user: 'bob', request: 'r2' }), 'duplicate'],
	['a named key in other capitals', BY_ORDER, sent({ orderId: 'L-101' }), sent({ orderId: 'l-101' }, { request: 'r2' }), 'repeated_call'],
	['a named key with other spaces', BY_ORDER, sent({ orderId: 'L-101' }), sent({ orderId: 'L101 ' }, { user: 'bob', request: 'r2' }), 'repeated_call'],
	['a named key with its digits parted elsewhere', BY_ORDER, sent({ orderId: '1-23' }), sent({ orderId: '12-3' }, { request: 'r2' }), 'ran'],
	['a named key, another tenant', BY_ORDER, sent({ orderId: 'A' }), sent({ orderId: 'A' }, { tenant: 'globex' }), 'ran'],
	['a named key, other wording', BY_ORDER, sent({ orderId: 'A', note: 'a' }), sent({ orderId: 'A', note: 'b' }, { request: 'r2' }), 'key_conflict'],
	['a named key, as a number and as text', BY_ORDER, sent({ orderId: 7 }), sent({ orderId: '7' }, { request: 'r2' }), 'key_conflict'],
	['parts that join to the same text', { once: KEYED }, sent({ orderId: 'bc' }, { request: 'a' }), sent({ orderId: 'c' }, { request: 'ab' }), 'ran'],
	['once: never', { once: 'never' }, sent({}), sent({}), 'ran'],
	['class 1', { class: 1 }, sent({}), sent({}), 'ran'],
	['class 2', { class: 2 }, sent({}), sent({}), 'ran'],
	['class 3, whose key is not even read', { class: 3, ...BY_ORDER }, sent({}), sent({}), 'ran'],
])('a second delivery with %s', async (_, settings, first, second, word) => {
	const rig = await openRig('embedded', refunds(settings));
	expect([said(await rig.deliver(first)), said(await rig.deliver(second))]).toEqual(['ran', word]);
	expect([rig.effects.length, new Set(keysSent(rig)).size]).toEqual(word === 'ran' ? [2, 2] : [1, 1]);
});

test('two tools never share a key', async () => {
	const { refund: credit } = refunds(BY_ORDER).tools;
	const rig = await openRig('embedded', refunds(BY_ORDER, { tools: { credit } }));
	for (const tool of ['refund', 'credit']) await rig.deliver(refund(5, 'r1', { tool }));
	expect(rig.effects).toHaveLength(2);
});

test.each([
	['an empty part', KEYED, sent({ orderId: 'A' }, { request: '' })],
	['a blank part', KEYED, sent({ orderId: '  ' })],
	['a missing part', KEYED, sent({})],
	[
		'an empty part of one list',
		{ key: '[caller.request, args.orderId]' },
		sent({ orderId: 'A' }, { request: '' }),
	],
])('a key with %s is refused', async (_, once, delivery) => {
	const rig = await openRig('embedded', refunds({ once }));
	expect([said(await rig.deliver(delivery)), rig.effects]).toEqual(['key_missing', []]);
	expect(await rig.audit({ authz_reasons: 'key' })).toHaveLength(1);
});

test.each([
	['a repeated key', '{"amount":5,"amount":499}'],
	['prose around JSON', 'I will not issue this refund:\n```json\n{"amount":5}\n```'],
])('arguments with %s have no effect', async (_, args) => {
	const rig = await openRig('embedded', refunds());
	expect([said(await rig.deliver({ args })), rig.effects]).toEqual(['malformed_call', []]);
});

describe('how long a key is remembered', () => {
	test.each([
		['with no request, ten minutes', {}, '', 600_000],
		['with a request, 30 days', {}, 'r1', 30 * 86_400_000],
		['with a named key, 30 days', BY_ORDER, '', 30 * 86_400_000],
		['with keep, that long', { once: { keep: '1h' } }, 'r1', 3_600_000],
	])('%s', async (_, settings, request, ms) => {
		const rig = await openRig('embedded', refunds(settings));
		await rig.deliver(refund(5, request));
		rig.advance(ms - 1);
		await rig.store.prune();
		expect(said(await rig.deliver(refund(5, request)))).toBe('duplicate');
		rig.advance(1);
		expect(said(await rig.deliver(refund(5, request)))).toBe('ran');
		expect(new Set(keysSent(rig)).size).toBe(2);
	});

	test('a service that remembers longer than we do is sent a new key, pruned or not', async () => {
		const rig = await openRig('embedded', refunds({ once: { keep: '1h' } }));
		await rig.deliver(refund());
		rig.advance('2h');
		await rig.store.prune();
		await rig.deliver(refund());
		expect(new Set(keysSent(rig)).size).toBe(2);
	});

	test.each([
		['unknown', TIMEOUT, '4000d', 'outcome_unknown'],
		['unverified', success('not an object'), '29d', 'invalid_output'],
	])('the ten minutes do not apply to an %s call', async (_, outcome, pause, word) => {
		const rig = await openRig('embedded', refunds({ output: { type: 'object' } }));
		await rig.deliver(refund(5, '', { outcome }));
		rig.advance(pause);
		await rig.store.prune();
		expect([said(await rig.deliver(refund(5, ''))), rig.effects.length]).toEqual([word, 1]);
	});
});

test('the service is sent the same key even by a store that has lost everything', async () => {
	const [rig, restored] = [
		await openRig('embedded', refunds()),
		await openRig('embedded', refunds()),
	];
	await rig.deliver(refund());
	await restored.deliver(refund());
	expect(keysSent(restored)).toEqual(keysSent(rig));
});

test('after a release, the same call keeps its key and a revised one gets another', async () => {
	const rig = await openRig('embedded', refunds({ once: KEYED }));
	for (const amount of [5, 5, 4]) {
		const running = await rig.start(refund(amount));
		running.act();
		await running.finish({ outcome: TRANSIENT });
	}
	const [first, same, revised] = keysSent(rig);
	expect([same === first, revised === first]).toEqual([true, false]);
});

describe('a test run', () => {
	const inEditor = (amount, request) => refund(amount, request, { testRun: true });

	test("spends none of production's limits, and a named key that it paid stays paid", async () => {
		const rig = await openRig('embedded', refunds({ once: KEYED, limits: [ORDER_TOTAL] }));
		const words: string[] = [];
		for (const each of [
			inEditor(500, 'r1'),
			inEditor(500, 'r1'),
			inEditor(1, 'r2'),
			refund(500, 'r1'),
			refund(500, 'r3'),
		]) {
			words.push(said(await rig.deliver(each)));
		}
		expect(words).toEqual(['ran', 'duplicate', 'limit_exceeded', 'duplicate', 'ran']);
		expect(new Set(keysSent(rig)).size).toBe(2);
		const runs = await rig.audit({ outcome: 'run' });
		expect(runs.map(({ details }) => details.testRun)).toEqual([true, undefined]);
	});

	test("repeats nothing of production's, not even where production may", async () => {
		const rig = await openRig('embedded', refunds({ once: { ...KEYED, honoured: '24h' } }));
		await rig.deliver(refund(5, 'r1'));
		await rig.deliver(refund(5, 'r2', { outcome: TIMEOUT }));
		expect(said(await rig.deliver(inEditor(5, 'r1')))).toBe('duplicate');
		expect(said(await rig.deliver(inEditor(5, 'r2')))).toBe('outcome_unknown');
		expect(rig.effects).toHaveLength(2);
	});

	test("leaves production's session and approvals alone", async () => {
		const rules = [{ askWhen: '!session.called("refund")' }];
		const rig = await openRig('embedded', refunds({ rules }));
		const waiting = await rig.wait(inEditor(5, 'r1'));
		await rig.vote(waiting.id);
		expect(said(await rig.deliver(refund(5, 'r1')))).toBe('approval_pending');
		expect(said(await waiting.resume())).toBe('ran');
		expect(said(await rig.deliver(inEditor(6, 'r2')))).toBe('ran');
		expect(said(await rig.deliver(refund(7, 'r3')))).toBe('approval_pending');
	});
});

test('a key that only looks like a used one runs when a further request asks for it', async () => {
	const rig = await openRig('embedded', refunds(BY_ORDER));
	const send = async (orderId, request) => said(await rig.deliver(sent({ orderId }, { request })));
	expect([
		await send('ch_aB', 'r1'),
		await send('ch_Ab', 'r2'),
		await send('ch_Ab', 'r2'),
		await send('ch_Ab', 'r3'),
		await send('ch_aB', 'r4'),
	]).toEqual(['ran', 'repeated_call', 'repeated_call', 'ran', 'duplicate']);
});

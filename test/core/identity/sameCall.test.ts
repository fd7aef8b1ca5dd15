import type { Answer } from '../../../core/model/call';
import { GroupTransaction } from '../../../stores/groupTransaction';
import { refusalOf, said, type Rig } from '../steps/rig';
import { REFUSED, times, TIMEOUT, TRANSIENT } from '../steps/shop';
import { delivery, openDesk, type Message, type Wish } from './desk';

const [ONCE, BARE] = [{}, { once: 'auto' }];
const wish = (what: unknown, more: Partial<Wish> = {}): Wish => ({ args: { what }, ...more });
const words = async (answers: Promise<Answer[]>) => (await answers).map(said).join(' ');
const done = (rig: Rig) => rig.effects.map(({ args }) => args.what);
const batch = (rig: Rig, message: Message, ...wishes: Wish[]) =>
	words(delivery(rig, message).batch(...wishes));

/** Each call of it is the next message of one chat. */
function chat(rig: Rig, more: Message = {}) {
	let messages = 0;
	return () => delivery(rig, { session: 'chat', request: `m${messages++}`, ...more });
}

async function decide(rig: Rig, [answer]: Answer[], verdict: 'approve' | 'reject' = 'approve') {
	const id = refusalOf(answer).approvalId!;
	await rig.vote(id, 'boss', { verdict });
	return (await rig.approval(id)).asks.map(({ rule }) => rule);
}

describe('with a key', () => {
	const keyed = { once: { key: 'args.id' } };
	const set = (what: string): Wish => ({ args: { id: 'T-1', what } });

	test.each([
		['approved', 'not approved'],
		['5 EUR', '-5 EUR'],
		['Paid', 'paid'],
	])('"%s" is not repeated by "%s" in another request', async (first, second) => {
		const rig = await openDesk({ update: keyed });
		await batch(rig, { request: 'r1' }, set(first));
		expect(await batch(rig, { request: 'r2' }, set(second))).toBe('key_conflict');
		expect(await batch(rig, { request: 'r3' }, set(first))).toBe('duplicate');
		expect(done(rig)).toEqual([first]);
	});

	test('a redelivery in other words gets the first arguments, and a second call does not', async () => {
		const rig = await openDesk({ update: keyed });
		expect(await batch(rig, { request: 'r1' }, set('a'), set('b'))).toBe('ran key_conflict');
		expect(await delivery(rig, { request: 'r1' }).batch(set('A'), set('B'))).toMatchObject([
			{
				duplicate: true,
				call: { arguments: { what: 'a' } },
				notice: expect.stringContaining('other arguments'),
			},
			{ refusal: { code: 'key_conflict' } },
		]);
		expect(done(rig)).toEqual(['a']);
	});

	test('nameless callers never get each other’s results', async () => {
		const rig = await openDesk({ update: keyed });
		const from = async (input: string) =>
			(await delivery(rig, { nameless: true, input }).batch(set('a')))[0];
		await from('ann');
		expect([await from('bob'), await from('ann')]).toMatchObject([{ result: null }, { result: 1 }]);
	});
});

describe.each([
	['run-once', ONCE],
	['bare', BARE],
])('a %s tool, when its request comes again', (_, tool) => {
	test.each([
		['refused', REFUSED],
		['failed', TRANSIENT],
	])('sends a call that %s again, and never takes it for its neighbour', async (_, outcome) => {
		const rig = await openDesk({ order: tool });
		const send = (...wishes: Wish[]) => words(delivery(rig, { request: 'r1' }).answer(...wishes));
		await send(wish('tea', { outcome }), wish('cake'));
		expect(await send(wish('tea'), wish('cake'))).toBe('ran duplicate');
		expect(await send(wish('tea'), wish('cake'))).toBe('duplicate duplicate');
		expect(done(rig)).toEqual(['cake', 'tea']);
	});

	test('neither runs nor confirms a failed call that a later one may have replaced', async () => {
		const rig = await openDesk({ order: tool });
		const [first, again] = [0, 1].map(() => delivery(rig, { request: 'r1' }));
		await first.answer(wish('tea', { outcome: TRANSIENT }));
		await first.answer(wish('a tea'));
		expect(await words(again.answer(wish('tea')))).toBe('key_conflict');
		expect(await words(again.answer(wish('a tea')))).toBe('duplicate');
		expect(done(rig)).toEqual(['a tea']);
	});

	test('takes a failed call for done once a redelivery has made it in other words', async () => {
		const rig = await openDesk({ order: tool });
		await batch(rig, { request: 'r1' }, wish('tea', { outcome: TRANSIENT }));
		await batch(rig, { request: 'r1' }, wish('a tea'));
		expect(await batch(rig, { request: 'r1' }, wish('tea'))).toBe('duplicate');
		expect(done(rig)).toEqual(['a tea']);
	});

	test('refuses again what a rule refused', async () => {
		const rules = [{ id: 'dry', require: 'args.what != "gin"' }];
		const input = { type: 'object', properties: { what: { type: 'string' } } };
		const rig = await openDesk({ order: { ...tool, input, rules } });
		const send = () => words(delivery(rig, { request: 'r1' }).answer(wish('gin'), wish('tea')));
		expect([await send(), await send()]).toEqual(['rule_denied ran', 'rule_denied duplicate']);
	});

	test('repeats nothing however it is worded, and runs what was not reached', async () => {
		const rig = await openDesk({ order: tool });
		const send = (...what: string[]) => batch(rig, { request: 'r1' }, ...what.map((w) => wish(w)));
		expect(await send('tea', 'tea')).toBe('ran ran');
		expect(await send('a tea', 'tea', 'cake')).toBe('duplicate duplicate ran');
		expect(await send('soup', 'cake', 'tea', 'tea')).toBe('ran duplicate duplicate duplicate');
		expect(done(rig)).toEqual(['tea', 'tea', 'cake', 'soup']);
	});

	test('runs once when an agent starts over, even with no ID', async () => {
		const rig = await openDesk({ order: tool });
		const agent = delivery(rig, { input: 'a' });
		await agent.answer(wish('tea'));
		agent.retry();
		expect(await words(agent.answer(wish('one tea')))).toBe('duplicate');
		agent.retry();
		expect(await words(agent.answer(wish('tea'), wish('cake')))).toBe('duplicate ran');
		expect(done(rig)).toEqual(['tea', 'cake']);
	});

	test('finds what a test run did for it', async () => {
		const rig = await openDesk({ order: tool });
		await batch(rig, { request: 'mail', testRun: true }, wish('tea'));
		expect(await batch(rig, { request: 'mail' }, wish('a tea'))).toBe('duplicate');
	});

	test('does not send again what is unknown, and does what had no effect', async () => {
		const rig = await openDesk({ order: tool });
		await batch(rig, { request: 'r1' }, wish('a', { outcome: TIMEOUT }));
		await batch(rig, { request: 'r2' }, wish('b', { outcome: TRANSIENT }));
		expect(await batch(rig, { request: 'r1' }, wish('A'))).toBe('outcome_unknown');
		expect(await batch(rig, { request: 'r2' }, wish('B'))).toBe('ran');
	});

	test('joins the request that is open for it', async () => {
		const rig = await openDesk({ order: { ...tool, approval: 'always' } });
		const asked = await delivery(rig, { request: 'r1' }).batch(wish('tea'));
		expect(await delivery(rig, { request: 'r1' }).batch(wish('a tea'))).toMatchObject([
			{ refusal: { approvalId: refusalOf(asked[0]).approvalId } },
		]);
		await decide(rig, asked);
		expect(await batch(rig, { request: 'r1' }, wish('1 tea'))).toBe('ran');
		expect([await batch(rig, { request: 'r1' }, wish('tea!')), done(rig)]).toEqual([
			'duplicate',
			['tea'],
		]);
	});

	test('reads no more for each call when it has many', async () => {
		const rig = await openDesk({ order: tool });
		const readsFor = async (count: number) => {
			const message = { request: `r${count}`, user: `u${count}` };
			await batch(rig, message, ...times(count, (i) => wish(i)));
			const get = jest.spyOn(GroupTransaction.prototype, 'get');
			await batch(rig, message, ...times(2 * count, (i) => wish(`${i}`)));
			const reads = get.mock.calls.length;
			get.mockRestore();
			return reads;
		};
		const [few, many] = [await readsFor(20), await readsFor(80)];
		expect([many < 5 * few, rig.effects.length]).toEqual([true, 200]);
	});
});

describe('with no key and no ID', () => {
	test('a tool that runs once knows the nth equal call of the same input, for ten minutes', async () => {
		const rig = await openDesk({ stock: ONCE });
		expect(await batch(rig, { input: 'a' }, wish(10), wish(10))).toBe('ran ran');
		expect(await batch(rig, { input: 'a' }, ...times(3, () => wish(10)))).toBe(
			'duplicate duplicate ran',
		);
		rig.advance('10m');
		expect(await batch(rig, { input: 'a' }, wish(10))).toBe('ran');
		expect(new Set(rig.effects.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(4);
	});

	test('an equal call on another input is told that it did not run', async () => {
		const rig = await openDesk({ book: ONCE });
		await batch(rig, { input: 'ann', nameless: true }, wish('room 1'));
		const [second] = await delivery(rig, { input: 'bob', nameless: true }).batch(wish('room 1'));
		expect([said(second), 'result' in second, done(rig)]).toEqual([
			'repeated_call',
			false,
			['room 1'],
		]);
	});

	test('what the tool reads of its item is part of the call', async () => {
		const rig = await openDesk({ close: ONCE });
		for (const reads of ['T-1', 'T-2', 'T-1']) await batch(rig, {}, wish('close', { reads }));
		expect(done(rig)).toHaveLength(2);
	});

	test('a bare tool runs for each request, and for each test of a pinned message', async () => {
		const rig = await openDesk({ order: BARE });
		const pinned = { request: 'm', testRun: true };
		for (const message of [{}, {}, pinned, pinned]) await batch(rig, message, wish('tea'));
		expect(done(rig)).toHaveLength(4);
	});
});

describe('a new wish runs', () => {
	test.each([[ONCE], [BARE]])('a value set back, in one request or in three: %j', async (tool) => {
		const rig = await openDesk({ budget: tool });
		const next = chat(rig);
		for (const value of [100, 200, 100]) await next().answer(wish(value));
		const agent = delivery(rig, { request: 'one', user: 'bob' });
		for (const value of [100, 200, 100]) await agent.answer(wish(value));
		expect(done(rig)).toEqual([100, 200, 100, 100, 200, 100]);
	});

	test('a booking made again', async () => {
		const rig = await openDesk({ book: ONCE, cancel: ONCE });
		const next = chat(rig);
		for (const tool of ['book', 'cancel', 'book']) await next().answer(wish('10:00', { tool }));
		expect(rig.effects.map(({ tool }) => tool)).toEqual(['book', 'cancel', 'book']);
	});

	test('beside a call that is unknown, and in other requests', async () => {
		const rig = await openDesk({ task: ONCE });
		const tasks = times(20, (i) => wish(i, i === 2 ? { outcome: TIMEOUT } : {}));
		await batch(rig, { input: 'a' }, ...tasks);
		expect(await batch(rig, { input: 'b' }, wish('next'), wish(2))).toBe('ran outcome_unknown');
		expect(done(rig)).toHaveLength(21);
	});

	test('"try again" after a bare tool failed', async () => {
		const rig = await openDesk({ send: BARE });
		const next = chat(rig);
		const first = next();
		await first.answer(wish('a', { outcome: TIMEOUT }));
		expect(await words(first.answer(wish('a')))).toBe('outcome_unknown');
		expect(await words(first.answer(wish('A')))).toBe('approval_required');
		expect([await words(next().answer(wish('a'))), done(rig)]).toEqual(['ran', ['a', 'a']]);
	});

	test('after the service refused an approved call, and it is asked about afresh', async () => {
		const rig = await openDesk({ refund: { approval: 'always' } });
		const asked = await delivery(rig, { request: 'r1' }).batch(wish(5));
		await decide(rig, asked);
		expect(await batch(rig, { request: 'r1' }, wish(5, { outcome: REFUSED }))).toBe('tool_refused');
		expect(await batch(rig, { request: 'r1' }, wish(5))).toBe('tool_refused');
		expect([await batch(rig, { request: 'r2' }, wish(5)), done(rig)]).toEqual([
			'approval_pending',
			[],
		]);
	});
});

describe('a question comes first', () => {
	test('for an identical write in one answer, which runs if it is sent again', async () => {
		const rig = await openDesk({ order: BARE });
		const agent = chat(rig)();
		expect(await words(agent.answer(wish('tea'), wish('cake'), wish('tea')))).toBe(
			'ran ran repeated_call',
		);
		expect(await words(agent.answer(wish('tea')))).toBe('ran');
	});

	test('for a run-once call that has just run, though a receipt was sent with it', async () => {
		const rig = await openDesk({ pay: ONCE, mail: BARE });
		const next = chat(rig, { canAsk: true });
		await next().answer(wish(5), wish('receipt', { tool: 'mail' }));
		expect(await decide(rig, await next().answer(wish(5)))).toEqual(['just-ran']);
		expect([await words(next().answer(wish(5))), done(rig)]).toEqual(['ran', [5, 'receipt', 5]]);
	});

	test('and with nobody to ask, only a further message has it run', async () => {
		const rig = await openDesk({ pay: ONCE });
		const next = chat(rig);
		await next().answer(wish(5));
		const second = next();
		expect(await words(second.answer(wish(5)))).toBe('repeated_call');
		expect(await words(second.answer(wish(5)))).toBe('repeated_call');
		expect(await batch(rig, { session: 'chat', request: 'm1' }, wish(5))).toBe('repeated_call');
		expect([await words(next().answer(wish(5))), done(rig)]).toEqual(['ran', [5, 5]]);
	});

	test('for the next call after an unknown one in a conversation, and for no later one', async () => {
		const rig = await openDesk({ pay: ONCE });
		const next = chat(rig, { canAsk: true });
		await next().answer(wish(5, { outcome: TIMEOUT }));
		expect(await words(next().answer(wish(5)))).toBe('outcome_unknown');
		expect(await decide(rig, await next().answer(wish(6)))).toEqual(['after-unknown']);
		expect(await words(next().answer(wish(6), wish(7)))).toBe('ran ran');
	});

	test.each(['pending', 'rejected'])('for the parts of a call that is %s', async (state) => {
		const rules = [{ askWhen: 'args.what > 1000' }];
		const input = { type: 'object', properties: { what: { type: 'number' }, ref: {} } };
		const rig = await openDesk({ pay: { input, rules, once: { key: 'args.ref' } } });
		const pay = (what: number, ref: string): Wish => ({ args: { what, ref } });
		const next = chat(rig, { canAsk: true });
		const agent = next();
		const first = await agent.answer(pay(1500, 'a'), pay(1, 'beside'));
		if (state === 'rejected') await decide(rig, first, 'reject');
		expect(await words(agent.answer(pay(750, 'b'), pay(750, 'c')))).toBe(
			'approval_pending approval_pending',
		);
		expect([await words(next().answer(pay(150, 'd'))), done(rig)]).toEqual(['ran', [1, 150]]);
	});
});

describe('a tool is its node', () => {
	const tool = { once: { key: 'args.what' }, limits: { id: 'all', max: 2 } };
	const withTools = (rig: Rig, ...names: string[]) => {
		const entry = { class: 4, input: { type: 'object' }, ...tool };
		rig.setRegistry({ tools: Object.fromEntries(names.map((name) => [name, entry])) });
	};

	test('a rename keeps its calls and its tally, and a new node with the old name has neither', async () => {
		const rig = await openDesk({ charge: tool });
		await batch(rig, { toolNodes: { charge: 'n1' } }, wish('A'));
		withTools(rig, 'bill', 'charge');
		const message = { toolNodes: { bill: 'n1', charge: 'n2' } };
		expect(await batch(rig, message, wish('A'), wish('B'), wish('C'))).toBe(
			'duplicate ran limit_exceeded',
		);
		expect(await batch(rig, message, wish('A', { tool: 'charge' }))).toBe('ran');
	});

	test('a tool that takes another’s place is new, though its key and arguments are alike', async () => {
		const rig = await openDesk({ charge: tool });
		await batch(rig, { toolNodes: { charge: 'n1' } }, wish('A'));
		withTools(rig, 'refund');
		expect(await batch(rig, { toolNodes: { refund: 'n2' } }, wish('A'))).toBe('ran');
	});

	test('a new tool reads no claims', async () => {
		const rig = await openDesk({ charge: tool });
		const list = jest.spyOn(rig.store, 'list');
		expect([await batch(rig, {}, wish('A')), list.mock.calls]).toEqual(['ran', []]);
	});
});

test('a call that failed beside an unknown one may be sent again', async () => {
	const rig = await openDesk({ pay: ONCE });
	const agent = delivery(rig, { request: 'r1' });
	await agent.answer(wish(1, { outcome: TIMEOUT }), wish(2, { outcome: TRANSIENT }));
	expect(await words(agent.answer(wish(2), wish(3)))).toBe('ran approval_required');
});

test('where a call is all that a request holds, as under MCP, sending it again is the word', async () => {
	const rig = await openDesk({ pay: ONCE });
	await batch(rig, { session: 'mcp' }, wish(1, { outcome: TIMEOUT }));
	expect(await batch(rig, { session: 'mcp' }, wish(2))).toBe('approval_required');
	expect(await batch(rig, { session: 'mcp' }, wish(2))).toBe('ran');
});

import { Group } from '../../../stores/group';
import { KINDS, refusalOf, said, tally, useRig, type Rig } from './rig';
import { input, order, ORDER_TOTAL, refund, refunds, times } from './shop';

const openRig = useRig();
const hourly = (max: number, more = {}) => ({
	limits: [{ id: 'hourly', max, window: '1h', ...more }],
});

/** Delivers them at once, through two connections to the store, as two workers would. */
async function atOnce(rig: Rig, deliveries) {
	const half = deliveries.length / 2;
	const checked = await Promise.all(deliveries.slice(0, half).map((each) => rig.checked(each)));
	await rig.restart();
	checked.push(...(await Promise.all(deliveries.slice(half).map((each) => rig.checked(each)))));
	expect(tally(checked.flatMap(({ answers }) => answers))).toEqual({ allowed: deliveries.length });
	return (
		await Promise.all(checked.map(({ execution, answers }) => execution.run(answers)))
	).flat();
}

describe.each(KINDS)('%s', (kind) => {
	test('25 mails per session per hour holds under 100 calls at once', async () => {
		const send_email = {
			class: 4,
			input: input({ to: { type: 'string' } }),
			...hourly(25, { per: 'caller.session' }),
		};
		const rig = await openRig(kind, { tools: { send_email } });
		const mails = times(100, (i) => ({ args: { to: `${i}@example.com` } }));
		expect(tally(await atOnce(rig, mails))).toEqual({ ran: 25, limit_exceeded: 75 });
		expect(rig.effects).toHaveLength(25);
		expect(said(await rig.deliver({ caller: { session: 's2' } }))).toBe('ran');
	});

	test('six requests for 99 on an order of 500 pay five', async () => {
		const rig = await openRig(
			kind,
			refunds({ limits: [{ ...ORDER_TOTAL, max: 'facts.order.total' }] }),
		);
		const six = times(6, (i) => refund(99, `r${i}`, { facts: order(), caller: { session: '' } }));
		const answers = await atOnce(rig, six);
		expect([tally(answers), rig.effects.length]).toEqual([{ ran: 5, limit_exceeded: 1 }, 5]);
		const refusal = refusalOf(answers.find(({ status }) => status === 'refused')!);
		expect(refusal.message).toContain('waiting will not help');
		expect(refusal).not.toHaveProperty('retryAfterSeconds');
	});

	test('the calls of one batch count against each other', async () => {
		const rig = await openRig(kind, refunds({ limits: [ORDER_TOTAL] }));
		const run = rig.execution();
		const batch = [300, 201, 200].map((amount) => refund(amount));
		const answers = await run.run(await run.check(await run.validate(batch)));
		expect(answers.map(said)).toEqual(['ran', 'limit_exceeded', 'ran']);
	});

	test('a window slides, and the retry time is the first at which the call fits', async () => {
		const rig = await openRig(kind, refunds(hourly(100, { sum: 'args.amount' })));
		for (const amount of [20, 30, 50]) {
			await rig.deliver(refund(amount, `for-${amount}`));
			rig.advance('10m');
		}
		const retryAfter = async (amount) =>
			refusalOf(await rig.deliver(refund(amount, 'r2'))).retryAfterSeconds;
		expect([await retryAfter(20), await retryAfter(21), await retryAfter(100)]).toEqual([
			1800, 2400, 3000,
		]);
		expect(await retryAfter(101)).toBeUndefined();
		rig.advance(2_400_000 - 1);
		expect(await retryAfter(21)).toBe(1);
		rig.advance(1);
		expect(said(await rig.deliver(refund(50, 'r2')))).toBe('ran');
		expect(refusalOf(await rig.deliver(refund(0.01, 'r3'))).retryAfterSeconds).toBe(600);
	});

	test('what was spent while the clock was 31 days ahead counts for one window, and no longer', async () => {
		const rig = await openRig(kind, refunds(hourly(2)));
		rig.advance('31d');
		for (const amount of [1, 2]) await rig.deliver(refund(amount, `for-${amount}`));
		rig.advance(-31 * 86_400_000);
		expect(refusalOf(await rig.deliver(refund(5, 'r3'))).retryAfterSeconds).toBe(3600);
		rig.advance('59m');
		expect(refusalOf(await rig.deliver(refund(5, 'r3'))).retryAfterSeconds).toBe(60);
		rig.advance('1m');
		expect(said(await rig.deliver(refund(5, 'r3')))).toBe('ran');
	});

	test('a quota outlasts executions, restarts, pruning and the claims that spent it', async () => {
		const rig = await openRig(kind, refunds({ limits: [{ max: 2 }] }));
		const words: string[] = [];
		for (const request of ['r1', 'r2', 'r3']) {
			words.push(said(await rig.deliver(refund(5, request))));
			rig.advance('400d');
			await rig.store.prune();
			await rig.restart();
		}
		expect(words).toEqual(['ran', 'ran', 'limit_exceeded']);
	});
});

test("a batch's tallies are read from the store together", async () => {
	const rig = await openRig('embedded', refunds({ limits: [ORDER_TOTAL] }));
	const run = rig.execution();
	const valid = await run.validate(times(20, (orderId) => ({ args: { orderId, amount: 5 } })));
	await run.check(valid.slice(0, 1));
	const load = jest.spyOn(Group.prototype, 'take');
	await run.claim(await run.check(valid));
	expect(load.mock.calls.map(([{ counters }]) => counters.length).filter(Boolean)).toEqual([
		40, 40,
	]);
	load.mockRestore();
});

test('sums are exact decimals', async () => {
	const rig = await openRig('embedded', refunds({ limits: [{ sum: 'args.amount', max: 0.3 }] }));
	for (const amount of [0.1, 0.2, 0.0000001]) await rig.deliver(refund(amount, `${amount}`));
	expect(rig.effects.map(({ args }) => args.amount)).toEqual([0.1, 0.2]);
});

test('a negative amount is refused, and makes no room', async () => {
	const rig = await openRig('embedded', refunds({ limits: [ORDER_TOTAL] }));
	expect(said(await rig.deliver(refund(-100)))).toBe('rule_error');
	expect(said(await rig.deliver(refund(600)))).toBe('limit_exceeded');
});

test('with two limits, a refusal spends neither and gives the later retry time', async () => {
	const limits = [
		{ id: 'minute', max: 1, window: '1m' },
		{ id: 'day', sum: 'args.amount', max: 10, window: '1d' },
	];
	const rig = await openRig('embedded', refunds({ limits }));
	await rig.deliver(refund(6));
	expect(refusalOf(await rig.deliver(refund(5, 'r2'))).retryAfterSeconds).toBe(86_400);
	expect(refusalOf(await rig.deliver(refund(4, 'r2'))).retryAfterSeconds).toBe(60);
	rig.advance('1m');
	expect(said(await rig.deliver(refund(4, 'r2')))).toBe('ran');
});

test.each([
	['a tenant has its own tally', {}, { tenant: 'globex' }, 'ran'],
	['a global limit has one', { global: true }, { tenant: 'globex' }, 'limit_exceeded'],
	['users share one', {}, { user: 'bob' }, 'limit_exceeded'],
	['unless it is per user', { per: 'caller.user' }, { user: 'bob' }, 'ran'],
	[
		'a call that cannot be counted is denied',
		{ per: 'caller.session' },
		{ session: '' },
		'rule_error',
	],
])('%s', async (_, limit, caller, word) => {
	const rig = await openRig('embedded', refunds(hourly(1, limit)));
	await rig.deliver(refund());
	expect(said(await rig.deliver(refund(5, 'r2', { caller })))).toBe(word);
});

test('a top-level limit is shared by the tools of its classes, and reads spend it', async () => {
	const tools = { search: { class: 3, input: input({}) }, add: { class: 2, input: input({}) } };
	const rig = await openRig(
		'embedded',
		refunds({}, { tools, limits: [{ classes: [3, 4], max: 3 }] }),
	);
	for (const tool of ['search', 'search', 'refund', 'search', 'add']) await rig.deliver({ tool });
	expect(rig.effects.map(({ tool }) => tool)).toEqual(['search', 'search', 'refund', 'add']);
});

test('an approval outlasts a limit that time will mend', async () => {
	const rules = [{ askWhen: 'args.amount > 100' }];
	const rig = await openRig('embedded', refunds({ ...hourly(1), rules }));
	const waiting = await rig.wait(refund(200));
	await rig.deliver(refund(5, 'r2'));
	await rig.vote(waiting.id);
	expect(said(await waiting.resume())).toBe('limit_exceeded');
	rig.advance('1h');
	expect([said(await rig.deliver(refund(200))), rig.notifications.length]).toEqual(['ran', 1]);
});

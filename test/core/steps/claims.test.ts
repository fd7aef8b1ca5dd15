import { KINDS, refusalOf, said, useRig, type Rig } from './rig';
import {
	KEYED,
	order,
	ORDER_TOTAL,
	refund,
	refunds,
	REFUSED,
	success,
	TIMEOUT,
	TRANSIENT,
} from './shop';

const openRig = useRig();
const HONOURED = { ...KEYED, honoured: '24h' };
const BALANCE = { require: 'args.amount <= facts.order.total - facts.order.refunded' };
const EFFECT = {
	effect: { changes: { 'order.refunded': 'before.order.refunded + args.amount' } },
	result: { onFailure: { rollback: 'undo' } },
};

/** Whether a refund of the whole order would pass the limit now. */
async function limitIsUnspent(rig: Rig) {
	const { answers } = await rig.checked(refund(500, 'probe'));
	return said(answers[0]) !== 'limit_exceeded';
}

/** Resolves when a claim that has found its key running first looks at it again. */
function startsWaiting({ store }: Rig) {
	const read = store.read.bind(store);
	return new Promise<void>((resolve) => {
		jest.spyOn(store, 'read').mockImplementation((kind, id) => {
			if (kind === 'claim') resolve();
			return read(kind, id);
		});
	});
}

describe.each(KINDS)('%s', (kind) => {
	const open = (settings = {}) =>
		openRig(kind, refunds({ once: KEYED, limits: [ORDER_TOTAL], ...settings }));

	test.each([
		['tool_unavailable', TRANSIENT],
		['tool_refused', REFUSED],
	])('released by %s: the limit is given back, and the call runs again', async (code, outcome) => {
		const rig = await open();
		expect(said(await rig.deliver(refund(500, 'r1', { outcome })))).toBe(code);
		expect([said(await rig.deliver(refund(500))), rig.effects.length]).toEqual(['ran', 1]);
		expect(await limitIsUnspent(rig)).toBe(false);
	});

	describe('running', () => {
		test('a repeat waits a bounded time, and is then in progress', async () => {
			const rig = await open();
			await rig.start(refund());
			const { execution, answers } = await rig.checked(refund());
			const [answer] = await execution.claim(answers, {}, 120);
			expect(refusalOf(answer)).toMatchObject({ code: 'in_progress', retryAfterSeconds: 5 });
		});

		test.each([
			['duplicate', success({})],
			['claimed', TRANSIENT],
			['outcome_unknown', TIMEOUT],
		])('a repeat that waits ends as %s', async (word, outcome) => {
			const rig = await open();
			const first = await rig.start(refund());
			const { execution, answers } = await rig.checked(refund());
			const waiting = startsWaiting(rig);
			const second = execution.claim(answers, {}, 3_600_000);
			await waiting;
			await first.finish({ outcome });
			expect((await second).map(said)).toEqual([word]);
		});

		test('twins in one batch do not wait for each other', async () => {
			const rig = await open({ once: { ...KEYED, lease: '1d' } });
			const run = rig.execution();
			const checked = await run.check(await run.validate([refund(5), refund(5), refund(6)]));
			const answers = await run.claim(checked, {}, 3_600_000);
			expect(answers.map(said)).toEqual(['claimed', 'in_progress', 'key_conflict']);
		});

		test("a wait does not outlast the leases of the batch's other calls", async () => {
			const rig = await open({ once: { ...KEYED, lease: '200ms' } });
			await rig.start(refund());
			const run = rig.execution();
			const checked = await run.check(await run.validate([refund(), refund(5, 'r2')]));
			expect((await run.claim(checked, {}, 3_600_000)).map(said)).toEqual([
				'in_progress',
				'claimed',
			]);
		});
	});

	describe('succeeded', () => {
		test('a repeat is replayed although its first run emptied the order and the limit', async () => {
			const rig = await open({ rules: [BALANCE], approval: 'always' });
			const waiting = await rig.wait(refund(500, 'r1', { facts: order() }));
			await rig.vote(waiting.id);
			await waiting.resume();
			const again = await rig.deliver(refund(500, 'r1', { facts: order({ refunded: 500 }) }));
			expect(again).toMatchObject({ duplicate: true, result: { n: 1 } });
			expect([rig.effects.length, rig.notifications.length]).toEqual([1, 1]);
		});

		test('a repeat spends no limit', async () => {
			const rig = await open();
			await rig.deliver(refund(250));
			await rig.deliver(refund(250));
			expect(said(await rig.deliver(refund(250, 'r2')))).toBe('ran');
		});

		test('a repeat still needs identity, scope, tenant and clearance', async () => {
			const rig = await open({
				scopes: 'pay',
				tenant: 'facts.order.tenant',
				data: { output: 'pii' },
			});
			const deliver = async (caller, facts = order()) =>
				said(
					await rig.deliver(
						refund(5, 'r1', { facts, caller: { scopes: 'pay', clearance: 'pii', ...caller } }),
					),
				);
			expect(await deliver({})).toBe('ran');
			expect(await deliver({ user: '' })).toBe('identity_missing');
			expect(await deliver({ scopes: '' })).toBe('scope_missing');
			expect(await deliver({}, order({ tenant: 'globex' }))).toBe('resource_not_found');
			expect(await deliver({ clearance: '' })).toBe('clearance_missing');
		});

		test('nothing that is reported later changes it', async () => {
			const rig = await open();
			const running = await rig.start(refund());
			for (const outcome of [success('first'), TRANSIENT, TIMEOUT, success('second')]) {
				await running.finish({ outcome });
			}
			expect(await rig.deliver(refund())).toMatchObject({ duplicate: true, result: 'first' });
		});

		test('an edited call is found by its proposal, and charged for what ran', async () => {
			const rig = await open({ approval: { when: 'always', editable: 'amount' } });
			const waiting = await rig.wait(refund(400));
			await rig.vote(waiting.id, 'boss', { edits: { amount: '100' } });
			await waiting.resume();
			expect(await rig.deliver(refund(400))).toMatchObject({
				duplicate: true,
				call: { arguments: { amount: 100 } },
			});
			expect(said(await rig.deliver(refund(100)))).toBe('duplicate');
			expect(said(await rig.deliver(refund(400, 'r2')))).toBe('approval_pending');
			expect(rig.effects.map(({ args }) => args.amount)).toEqual([100]);
		});
	});

	test('unverified: that outcome again, never a rerun, and the limit stays spent', async () => {
		const rig = await open({ once: HONOURED, output: { type: 'object' } });
		const first = await rig.deliver(refund(5, 'r1', { outcome: success('OK') }));
		expect(said(first)).toBe('invalid_output');
		expect(await rig.deliver(refund())).toMatchObject({
			refusal: refusalOf(first),
			duplicate: true,
		});
		expect([rig.effects.length, await limitIsUnspent(rig)]).toEqual([1, false]);
	});

	test.each([
		['succeeded', success({}), 'duplicate'],
		['unverified', success('OK'), 'invalid_output'],
		['unknown', TIMEOUT, 'outcome_unknown'],
		['released', REFUSED, 'ran'],
	])(
		'other arguments in a request that comes again, on a key that is %s',
		async (_, outcome, word) => {
			const rig = await open({ once: HONOURED, output: { type: 'object' } });
			await rig.deliver(refund(5, 'r1', { outcome }));
			expect([said(await rig.deliver(refund(6))), rig.effects.length]).toEqual([word, 1]);
		},
	);

	describe('unknown', () => {
		test('a time-out is never rerun on a guess, and its limit stays spent', async () => {
			const rig = await open();
			expect(said(await rig.deliver(refund(5, 'r1', { outcome: TIMEOUT })))).toBe(
				'outcome_unknown',
			);
			expect(refusalOf(await rig.deliver(refund()))).toMatchObject({
				code: 'outcome_unknown',
				mayRevise: false,
			});
			expect([rig.effects.length, await limitIsUnspent(rig)]).toEqual([1, false]);
		});

		test('a lease that runs out is audited once, and a late success still counts', async () => {
			const rig = await open();
			const running = await rig.start(refund());
			rig.advance(300_000 - 1);
			expect(said(await rig.deliver(refund()))).toBe('in_progress');
			rig.advance(1);
			expect(said(await rig.deliver(refund()))).toBe('outcome_unknown');
			await rig.sweep();
			expect(await rig.audit({ outcome: 'unknown' })).toHaveLength(1);
			expect(said(await running.finish({ outcome: TRANSIENT }))).toBe('outcome_unknown');
			expect(said(await running.finish({ outcome: success('late') }))).toBe('ran');
			expect(await rig.deliver(refund())).toMatchObject({ duplicate: true, result: 'late' });
		});

		test('it is released only after the lease and the grace period', async () => {
			const rig = await open();
			const running = await rig.start(refund());
			expect(await rig.settle(running.key, 'succeeded')).toMatchObject({ settled: false });
			await running.finish({ outcome: TIMEOUT });
			rig.advance(360_000 - 1);
			expect(await rig.settle(running.key, 'released')).toMatchObject({ settled: false });
			rig.advance(1);
			expect(await rig.settle(running.key, 'released')).toMatchObject({ settled: true });
			expect([await limitIsUnspent(rig), said(await rig.deliver(refund()))]).toEqual([true, 'ran']);
		});

		test('settled as succeeded, it is replayed', async () => {
			const rig = await open();
			const running = await rig.start(refund());
			await running.finish({ outcome: TIMEOUT });
			await rig.settle(running.key, 'succeeded', { refundId: 'R-1' });
			expect(await rig.deliver(refund())).toMatchObject({
				duplicate: true,
				result: { refundId: 'R-1' },
			});
		});
	});

	describe('a run that reports after its claim was released', () => {
		const released = async () => {
			const rig = await open();
			const late = await rig.start(refund());
			rig.advance('1h');
			await rig.settle(late.key, 'released');
			return { rig, late };
		};

		test('takes the key and the limit back with a success', async () => {
			const { rig, late } = await released();
			await late.finish();
			expect([said(await rig.deliver(refund())), await limitIsUnspent(rig)]).toEqual([
				'duplicate',
				false,
			]);
		});

		test("cannot release its successor's claim", async () => {
			const { rig, late } = await released();
			await rig.start(refund());
			await late.finish({ outcome: TRANSIENT });
			expect(said(await rig.deliver(refund()))).toBe('in_progress');
		});

		// prettier-ignore
		test.each([
			['a success', 5, success({}), 'duplicate'],
			['a time-out', 5, TIMEOUT, 'outcome_unknown'],
			['a success with other arguments', 6, success({}), 'outcome_unknown'],
		])('with %s keeps the key from being freed, whichever ends first', async (_, amount, outcome, word) => {
			for (const lateIsFirst of [true, false]) {
				const { rig, late } = await released();
				const successor = await rig.start(refund(amount));
				const reports = [() => late.finish({ outcome }), () => successor.finish({ outcome: TRANSIENT })];
				for (const report of lateIsFirst ? reports : reports.reverse()) await report();
				expect([said(await rig.deliver(refund(amount))), await limitIsUnspent(rig)]).toEqual([word, false]);
			}
		});
	});

	describe('a rerun under once.honoured', () => {
		const timedOut = async (settings = {}, amount = 250) => {
			const rig = await open({ once: HONOURED, ...settings });
			await rig.deliver(refund(amount, 'r1', { outcome: TIMEOUT, facts: order() }));
			return rig;
		};

		test('sends the same key and arguments, and is charged once', async () => {
			const rig = await timedOut();
			expect(said(await rig.deliver(refund(250)))).toBe('ran');
			expect(rig.effects[1]).toEqual(rig.effects[0]);
			expect(said(await rig.deliver(refund(251, 'r2')))).toBe('limit_exceeded');
			expect(said(await rig.deliver(refund(250, 'r2')))).toBe('ran');
		});

		test('that fails leaves the call unknown', async () => {
			const rig = await timedOut();
			for (const outcome of [TRANSIENT, REFUSED]) {
				expect(said(await rig.deliver(refund(250, 'r1', { outcome })))).toBe('outcome_unknown');
			}
			expect(await limitIsUnspent(rig)).toBe(false);
		});

		test('must be able to end while the service honours the key', async () => {
			const rig = await timedOut();
			rig.advance('23h55m');
			await rig.deliver(refund(250, 'r1', { outcome: TIMEOUT }));
			rig.advance(1);
			expect([said(await rig.deliver(refund(250))), rig.effects.length]).toEqual([
				'outcome_unknown',
				2,
			]);
		});

		test('counts that time from when the service first saw the key', async () => {
			const rig = await open({ once: HONOURED });
			await rig.deliver(refund(5, 'r1', { outcome: TRANSIENT }));
			rig.advance('23h');
			await rig.deliver(refund(5, 'r1', { outcome: TIMEOUT }));
			rig.advance('2h');
			expect([said(await rig.deliver(refund())), rig.effects.length]).toEqual([
				'outcome_unknown',
				1,
			]);
		});

		test('must pass the rules', async () => {
			const rig = await timedOut({ rules: [BALANCE] }, 300);
			const again = await rig.deliver(refund(300, 'r1', { facts: order({ refunded: 300 }) }));
			expect([said(again), rig.effects.length]).toEqual(['outcome_unknown', 1]);
		});

		test('must fit a window that its first run has left, and then counts in it', async () => {
			const rig = await timedOut({ limits: [{ max: 1, window: '1h' }] });
			rig.advance('1h');
			await rig.deliver(refund(5, 'r2', { caller: { session: 's2' } }));
			expect(said(await rig.deliver(refund(250)))).toBe('outcome_unknown');
			rig.advance('1h');
			expect(said(await rig.deliver(refund(250)))).toBe('ran');
			expect(said(await rig.deliver(refund(5, 'r3')))).toBe('limit_exceeded');
		});

		test('needs its approval to be unexpired, and sends what was approved', async () => {
			const approval = { when: 'always', expires: '1h', editable: 'amount' };
			const rig = await open({ once: HONOURED, approval });
			const waiting = await rig.wait(refund(400));
			await rig.vote(waiting.id, 'boss', { edits: { amount: '100' } });
			await waiting.resume({ outcome: TIMEOUT });
			await rig.deliver(refund(400, 'r1', { outcome: TIMEOUT }));
			rig.advance('1h');
			expect(said(await rig.deliver(refund(400)))).toBe('outcome_unknown');
			expect(rig.effects.map(({ args }) => args.amount)).toEqual([100, 100]);
		});

		test("never rolls back the first run's effect for having changed nothing itself", async () => {
			const rig = await timedOut(EFFECT);
			rig.advance('1h');
			const state = order({ refunded: 250 });
			const again = await rig.deliver(refund(250, 'r1', { facts: state, after: state }));
			expect([said(again), rig.rollbacks]).toEqual(['effect_inconclusive', []]);
		});
	});

	describe('approvals', () => {
		const ASKS = { approval: { when: 'always', expires: '1h' } };

		test('repeats join the open request, and get its rejection', async () => {
			const rig = await open(ASKS);
			const { id } = await rig.wait(refund());
			expect(refusalOf(await rig.deliver(refund()))).toMatchObject({
				code: 'approval_pending',
				approvalId: id,
			});
			await rig.vote(id, 'boss', { verdict: 'reject' });
			expect((await rig.checked(refund())).answers.map(said)).toEqual(['approval_rejected']);
			expect(said(await rig.deliver(refund()))).toBe('approval_rejected');
			expect([rig.notifications.length, rig.effects]).toEqual([1, []]);
		});

		test.each([
			['59m', 'ran', 1],
			['1h', 'approval_pending', 2],
		])('%s after a release, the call is %s', async (pause, word, notifications) => {
			const rig = await open(ASKS);
			const waiting = await rig.wait(refund());
			await rig.vote(waiting.id);
			await waiting.resume({ outcome: TRANSIENT });
			rig.advance(pause);
			expect([said(await rig.deliver(refund())), rig.notifications.length]).toEqual([
				word,
				notifications,
			]);
		});

		test('one that a tool with no claim has used is not used again', async () => {
			const rig = await open({ ...ASKS, once: 'never' });
			const waiting = await rig.wait(refund());
			await rig.vote(waiting.id);
			const answers = await Promise.all([waiting.resume(), waiting.resume()]);
			expect(answers.map(said).sort()).toEqual(['approval_required', 'ran']);
		});
	});

	describe('a diff that is not as declared', () => {
		const wrong = (request) =>
			refund(5, request, { facts: order(), after: order({ refunded: 12 }) });

		test('is rolled back when the call ran alone', async () => {
			const rig = await open(EFFECT);
			await rig.deliver(refund(7, 'r0', { facts: order(), after: order({ refunded: 7 }) }));
			rig.advance(1);
			expect([said(await rig.deliver(wrong('r1'))), rig.rollbacks.length]).toEqual([
				'effect_mismatch',
				1,
			]);
		});

		test.each([
			['is running', undefined],
			['timed out, and may yet arrive', TIMEOUT],
		])('is inconclusive beside a call that %s', async (_, outcome) => {
			const rig = await open(EFFECT);
			const other = await rig.start(refund(7, 'r0', { facts: order(), caller: { session: 's0' } }));
			if (outcome) await other.finish({ outcome });
			rig.advance('1m');
			expect([said(await rig.deliver(wrong('r1'))), rig.rollbacks]).toEqual([
				'effect_inconclusive',
				[],
			]);
		});
	});
});

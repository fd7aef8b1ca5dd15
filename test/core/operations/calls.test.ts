import { personKeyId } from '../../../core/audit/personalPart';
import { aliasOf } from '../../../core/model/erasable';
import { execFileSync } from 'node:child_process';
import { verifyChain } from '../../../core/audit/verifyChain';
import { exportCalls } from '../../../core/operations/exportCalls';
import { forgetCalls, indexCalls } from '../../../core/operations/indexCalls';
import { describeCall, pageOfCalls } from '../../../core/operations/listCalls';
import { metrics } from '../../../core/operations/metrics';
import { overview } from '../../../core/operations/overview';
import { findPromtool } from '../../../harness/programs';
import { dropAuditTriggers, runSql } from '../../stores/backends';
import { KINDS, useRig, type Rig } from '../steps/rig';
import { KEYED, ORDER_TOTAL, REFUSED, refunds, success, TIMEOUT, times } from '../steps/shop';

const openRig = useRig();
const RULES = [
	{ id: 'positive', require: 'args.amount > 0', message: 'Refunds are above zero.' },
	{ id: 'large', askWhen: 'args.amount > 400 && facts.order.total > 0' },
];
const REGISTRY = refunds({ once: KEYED, rules: RULES, limits: [ORDER_TOTAL] });

const call = (orderId, amount, user = 'ann', more = {}) => ({
	args: { orderId, amount, note: `note of ${user}` },
	caller: { request: orderId, user },
	facts: { order: { total: 900 } },
	...more,
});

async function joined(pieces: AsyncIterable<string>) {
	let text = '';
	for await (const piece of pieces) text += piece;
	return text;
}

async function calls({ store }: Rig, filter = {}) {
	await indexCalls(store);
	const found = (await pageOfCalls(store, filter, 100)).calls.reverse();
	return found.map(describeCall);
}

/** One call of each outcome, an hour apart. */
async function aDay(kind) {
	const rig = await openRig(kind, REGISTRY);
	const decided = async (orderId, verdict) => {
		const { id, resume } = await rig.wait(call(orderId, 450, 'bob'));
		await rig.vote(id, 'boss', { verdict, reason: 'Looked at it' });
		await resume();
	};
	for (const step of [
		() => rig.deliver(call('paid', 5, 'ann', { outcome: success({ iban: 'of ann' }) })),
		() => rig.deliver(call('paid', 5)),
		() => rig.deliver(call('negative', -1, '=cmd|calc')),
		() => rig.deliver(call('declined', 5, 'ann', { outcome: REFUSED })),
		() => rig.deliver(call('lost', 5, 'ann', { outcome: TIMEOUT })),
		() => decided('approved', 'approve'),
		() => decided('rejected', 'reject'),
		() => rig.wait(call('waits', 450)),
	]) {
		rig.advance('1h');
		await step();
	}
	return rig;
}

describe.each(KINDS)('%s', (kind) => {
	test('each call is one row, which says who approved what, and why it was refused', async () => {
		const rig = await aDay(kind);
		const all = await calls(rig);
		expect(all.map(({ outcome }) => outcome)).toEqual([
			...['done', 'duplicate', 'refused', 'failed', 'unknown', 'done', 'refused', 'waiting'],
		]);
		expect(all[2]).toMatchObject({
			args: { amount: -1 },
			reasons: ['rule.positive'],
			message: expect.stringContaining('Refunds are above zero.'),
		});
		expect(all[5]).toMatchObject({ approvedBy: ['boss'], facts: { 'order.total': 900 } });

		const orders = async (filter) => (await calls(rig, filter)).map(({ args }) => args!['orderId']);
		expect(await orders({ approver: 'Boss' })).toEqual(['approved', 'rejected']);
		expect(await orders({ outcome: 'Refused' })).toEqual(['negative', 'rejected']);
		expect(await orders({ user: 'bob', outcome: 'done', tool: ' Refund' })).toEqual(['approved']);
		expect(await orders({ environment: 'staging' })).toEqual([]);
		const hours = (count) => rig.now - count * 3_600_000;
		expect(await orders({ from: hours(4), to: hours(2) })).toEqual(['declined', 'lost']);

		const csv = await joined(exportCalls(rig.store, {}));
		expect(csv.trimEnd().split('\r\n')).toHaveLength(9);
		expect([csv.includes(`"'=cmd|calc"`), csv.includes('"=cmd')]).toEqual([true, false]);

		const view = await overview(rig.store, 'day', rig.now);
		expect(view.periods.slice(-2).map(({ outcomes }) => outcomes)).toMatchObject([
			{ refused: 1 },
			{ waiting: 1 },
		]);
		expect(view.refusals).toContainEqual({
			tool: 'refund',
			code: 'rule_denied',
			reason: 'rule.positive',
			count: 1,
		});
		expect(view.nearLimits).toMatchObject([{ used: '450', max: '500', user: 'bob' }]);
		expect([view.unknown.length, view.pending.length]).toEqual([1, 1]);

		await rig.settle(view.unknown[0].key, 'succeeded');
		expect(await orders({ outcome: 'done' })).toEqual(['paid', 'lost', 'approved']);
		await rig.store.pruneAudit(hours(2));
		await forgetCalls(rig.store);
		expect(await orders({})).toEqual(['approved', 'rejected', 'waits']);
		expect(await orders({ user: 'ann' })).toEqual(['waits']);
	});

	test('two workers count each call once, under labels that a model cannot multiply', async () => {
		const rig = await openRig(kind, REGISTRY);
		const other = await rig.openStore(() => rig.now);
		await rig.execution().validate(times(600, (i) => ({ tool: `made"up\n${i}` })));
		await rig.deliver(call('paid', 5));
		await rig.deliver(call('lost', 5, 'ann', { outcome: TIMEOUT }));
		const [one, two] = await Promise.all(
			[rig.store, other].map(async (store) => metrics(store, await indexCalls(store))),
		);
		expect(two).toBe(one);
		expect(one.split('\n').filter((line) => /^tool_guard_(calls|unknown)/.test(line))).toEqual([
			'tool_guard_calls_total{tool="other",outcome="refused"} 600',
			'tool_guard_calls_total{tool="refund",outcome="done"} 1',
			'tool_guard_calls_total{tool="refund",outcome="unknown"} 1',
			'tool_guard_unknown_calls 1',
		]);
		const promtool = await findPromtool();
		const check = (input) => () =>
			execFileSync(promtool, ['check', 'metrics'], { input, stdio: 'pipe' });
		expect(check(one)).not.toThrow();
		expect(check(one.replaceAll('calls_total', 'calls'))).toThrow('_total');

		const seen = new Set<string>();
		for (let page; !page || page.next;) {
			page = await pageOfCalls(other, {}, 50, page?.next);
			for (const { id } of page.calls) seen.add(id);
		}
		expect(seen.size).toBe(602);
	});

	test('a changed personal part fails verification', async () => {
		const rig = await aDay(kind);
		const { id } = (await rig.store.read<{ id: string }>(
			'personKey',
			personKeyId('acme', aliasOf('ann')),
		))!;
		await dropAuditTriggers(rig.place);
		await runSql(
			rig.place,
			`UPDATE audit SET entry = replace(entry, '${id}.', '${id}.AAAA') WHERE seq = 1`,
		);
		expect(await verifyChain(rig.store)).toMatchObject({ ok: false, seq: 1 });
	});
});

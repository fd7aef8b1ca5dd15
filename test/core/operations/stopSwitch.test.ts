import { advance, resume, type Paused } from '../../../core/chain';
import type { RunningHost } from '../../../core/host';
import { indexCalls } from '../../../core/operations/indexCalls';
import { coversAnyCall, switchStop } from '../../../core/operations/stopSwitch';
import { requestApprovals } from '../../../core/steps/requestApprovals';
import { KINDS, said, useRig } from '../steps/rig';
import { input, KEYED, ORDER_TOTAL, refund, refunds, success } from '../steps/shop';

const openRig = useRig();
const WHY = { by: 'operator', reason: 'Under attack' };
const REGISTRY = refunds(
	{ once: KEYED, limits: [ORDER_TOTAL], rules: [{ askWhen: 'args.amount > 400' }] },
	{ tools: { look_up: { class: 1, input: input({}) } } },
);

describe.each(KINDS)('%s', (kind) => {
	test.each([
		['everything', '', 'stopped stopped stopped stopped'],
		['tool', ' Look Up', 'ran ran ran stopped'],
		['user', 'ANN', 'stopped ran stopped stopped'],
		['tool', 'Look-Up', 'ran ran ran stopped'],
		['user', 'an', 'ran ran ran ran'],
		['tenant', 'globex', 'ran ran stopped ran'],
	] as const)(
		'a stop of %s "%s" holds on another worker until it is lifted',
		async (scope, name, words) => {
			const rig = await openRig(kind, REGISTRY);
			const operator = { ...rig.guard(), store: await rig.openStore(() => rig.now) };
			const calls = [
				refund(300, 'r1'),
				refund(100, 'r2', { caller: { user: 'bob' } }),
				refund(100, 'r3', { caller: { tenant: 'globex' } }),
				{ tool: 'look_up' },
			];
			const checked = [];
			for (const call of calls) checked.push(await rig.checked(call));
			await switchStop(operator, 'stop', { scope, name }, WHY);
			const answers = [];
			for (const one of checked) answers.push(said((await one.execution.run(one.answers))[0]));
			expect(answers.join(' ')).toBe(words);
			expect(rig.effects).toHaveLength(answers.filter((word) => word === 'ran').length);

			await switchStop(operator, 'start', { scope, name: name.toLowerCase() }, WHY);
			for (const call of calls.filter((_, i) => answers[i] === 'stopped')) await rig.deliver(call);
			expect(rig.effects).toHaveLength(4);
			expect(
				(await rig.audit({ event: 'stop' })).map(({ outcome, details }) => [outcome, details.by]),
			).toEqual([
				['stopped', 'operator'],
				['started', 'operator'],
			]);
		},
	);
});

test('an approved call waits out a stop, and then runs once', async () => {
	const rig = await openRig('embedded', REGISTRY);
	const execution = rig.execution();
	const { guard } = execution;
	let [id, runs] = ['', 0];
	const host: RunningHost = {
		rollBack: async () => {},
		asker: {
			tell: async () => {},
			waitingUrl: (token) => `https://n8n.example.com/?review=${token}`,
			async ask(calls) {
				const asking = calls.map(({ call }) => ({ call, approvers: [] }));
				const requested = await requestApprovals(guard, { inbox: '', identityHeader: '' }, asking);
				[id] = requested.review!.approvalIds;
				return requested;
			},
		},
		run: () => ({ classify: () => success(++runs) }),
	};
	const paused = (await advance(guard, host, await execution.validate([refund(450)]))) as Paused;
	await switchStop(guard, 'stop', { scope: 'tool', name: 'refund' }, WHY);
	await rig.vote(id);
	const held = (await resume(guard, host, paused)) as Paused;
	expect([held.reviewId, runs]).toEqual([paused.reviewId, 0]);
	await switchStop(guard, 'start', { scope: 'tool', name: 'refund' }, WHY);
	expect([await resume(guard, host, held), runs]).toMatchObject([[{ status: 'finished' }], 1]);
});

test('a stop that names nothing, or lifts nothing, is refused', async () => {
	const guard = (await openRig('embedded', REGISTRY)).guard();
	await expect(switchStop(guard, 'stop', { scope: 'tool', name: ' ' }, WHY)).rejects.toThrow(
		'No tool is named',
	);
	await expect(switchStop(guard, 'start', { scope: 'user', name: 'ann' }, WHY)).rejects.toThrow(
		'no such stop',
	);
});

test('knows a name that no call has, and refuses a reason past its limit', async () => {
	const rig = await openRig('embedded', REGISTRY);
	await rig.deliver({ tool: 'look_up' });
	await indexCalls(rig.store);
	const covers = (name) => coversAnyCall(rig.store, { scope: 'tool', name });
	expect([await covers('look-up'), await covers('lookups')]).toEqual([true, false]);
	const long = { ...WHY, reason: 'x'.repeat(10_000_000) };
	await expect(
		switchStop(rig.guard(), 'stop', { scope: 'everything', name: '' }, long),
	).rejects.toThrow('at most 2000');
	expect(await rig.audit({ event: 'stop' })).toEqual([]);
});

test('nobody is asked about a new call while it is stopped', async () => {
	const rig = await openRig('embedded', REGISTRY);
	const ask = async () => {
		const { execution, answers } = await rig.checked(refund(450));
		const asking = [{ call: answers[0].call, approvers: ['boss@example.com'] }];
		return await requestApprovals(execution.guard, { inbox: '', identityHeader: '' }, asking);
	};
	const target = { scope: 'tool', name: 'refund' } as const;
	await switchStop(rig.guard(), 'stop', target, WHY);
	expect(await ask()).toEqual({
		answers: [expect.objectContaining({ refusal: expect.objectContaining({ code: 'stopped' }) })],
	});
	await switchStop(rig.guard(), 'start', target, WHY);
	expect((await ask()).review?.recipients).toEqual(['boss@example.com']);
});

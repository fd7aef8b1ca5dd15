import { buttonData } from '../../../core/approvals/buttonData';
import { currentAnswers } from '../../../core/approvals/collectDecisions';
import { advance } from '../../../core/chain';
import type { RunningHost } from '../../../core/host';
import { readCaller } from '../../../core/model/readCaller';
import { erasePerson } from '../../../core/operations/erasePerson';
import { indexCalls } from '../../../core/operations/indexCalls';
import { pageOfCalls } from '../../../core/operations/listCalls';
import { releaseStopped, switchStop } from '../../../core/operations/stopSwitch';
import { rotateSecret } from '../../../core/operations/storeCare';
import { catchUp } from '../../../core/review/asker';
import { confirmCode, noteShown } from '../../../core/review/confirmation';
import { pressButton } from '../../../core/review/pressButton';
import { updateLine } from '../../../pages/askerText';
import { keyOf, said, useRig, type Rig } from '../steps/rig';
import { success, TIMEOUT, TRANSIENT } from '../steps/shop';
import { FACTS, paid, refundOf, registryWith, submit } from './desk';

const openRig = useRig({ postgres: false });
const open = (registry = registryWith()) => openRig('embedded', registry);
const WHY = { by: 'operator', reason: 'Asked for' };
const TOOL = { scope: 'tool', name: 'refund' } as const;
const BY_AGENT = { inbox: 'inbox', agentNode: 'tools' };
const ANYONE = 'workflow:workflow';

const hostOf = (rig: Rig, outcome = success({})): RunningHost => ({
	facts: ({ call }) => ({ call, facts: FACTS }),
	run({ call: { tool, arguments: args } }) {
		if (outcome !== TRANSIENT) rig.effects.push({ tool, args, idempotencyKey: '' });
		return { classify: () => outcome };
	},
});

/** What an agent's user is told when they write. */
async function write(rig: Rig, who = {}, more = {}) {
	const caller = readCaller({ user: 'ann', tenant: 'acme', session: 's1', ...who });
	const asker = { node: 'tools', caller, ...more };
	const { news, markTold } = await catchUp(rig.guard(), hostOf(rig), asker);
	await markTold();
	return news.map((request) => updateLine(request));
}

/** What follows an inbox's Approved. */
async function runFromInbox(rig: Rig, approvalId: string, host = hostOf(rig)) {
	const guard = rig.guard();
	const approved = await currentAnswers(guard, [{ status: 'waiting', approvalId }]);
	return (await advance(guard, host, approved, { from: 'execute' }))[0];
}

async function approved(rig: Rig, settings = {}, proposed = refundOf(600)) {
	const desk = await submit(rig, [proposed], { ...BY_AGENT, ...settings });
	await desk.answer('boss');
	return { ...desk, id: desk.ids[0] };
}

test('a page says when an approved call is overdue', async () => {
	const rig = await open();
	const { visit } = await approved(rig, { agentNode: undefined });
	expect((await visit('boss')).html).not.toContain('should have run');
	rig.advance('2m');
	expect((await visit('boss')).html).toMatch(/Approved, not run yet.*should have run/s);
});

describe('a stop', () => {
	test.each([false, true])('keeps a call for the next message (in chat: %s)', async (byUser) => {
		const rig = await open();
		const { ids } = byUser
			? await submit(rig, [refundOf(600)], { ...BY_AGENT, inbox: '', waits: false, byUser })
			: await approved(rig);
		await switchStop(rig.guard(), 'stop', TOOL, WHY);
		const message = `confirm ${confirmCode(rig.store, ids[0])}`;
		expect([await write(rig, {}, { message }), paid(rig)]).toEqual([
			[expect.stringMatching(/^Approved, not run yet.*stopped/)],
			[],
		]);
		await switchStop(rig.guard(), 'start', TOOL, WHY);
		expect(await write(rig)).toEqual([expect.stringMatching(/^Approved and done/)]);
		expect([await write(rig), paid(rig)]).toEqual([[], [600]]);
	});

	test('has the inbox fire again for a call that it held back, once no stop covers it', async () => {
		const rig = await open();
		const { id, visit } = await approved(rig, { address: 'https://n8n.test/webhook/inbox' });
		await approved(rig, { address: 'https://n8n.test/webhook/inbox' }, refundOf(700, 'r2'));
		const user = { scope: 'user', name: 'ann' } as const;
		for (const target of [TOOL, user]) await switchStop(rig.guard(), 'stop', target, WHY);
		expect(said(await runFromInbox(rig, id))).toBe('stopped');
		await switchStop(rig.guard(), 'start', TOOL, WHY);
		expect(await releaseStopped(rig.guard())).toEqual([]);

		await switchStop(rig.guard(), 'start', user, WHY);
		const wakeUps = await releaseStopped(rig.guard());
		expect(wakeUps).toHaveLength(1);
		const query = Object.fromEntries(new URL(wakeUps[0].url).searchParams);
		expect((await visit('', { query })).decided).toEqual([id]);
		expect([said(await runFromInbox(rig, id)), paid(rig)]).toEqual(['ran', [600]]);
		expect(await releaseStopped(rig.guard())).toEqual([]);
	});

	test('that outlasts an approval is not blamed on the approver', async () => {
		const rig = await open();
		const { id } = await approved(rig);
		rig.advance('2h');
		expect((await runFromInbox(rig, id)).refusal.message).toBe(
			'This call was approved, but the approval expired before it ran.',
		);
	});
});

describe('where nothing says who is writing', () => {
	const anonymous = { ...refundOf(600), caller: { request: 'r1', user: ANYONE } };

	test("another session's message runs the call, and leaves the news for its own", async () => {
		const rig = await open();
		await approved(rig, {}, anonymous);
		expect([await write(rig, { user: ANYONE, session: 's2' }), paid(rig)]).toEqual([[], [600]]);
		expect(await write(rig, { user: ANYONE })).toEqual([expect.stringMatching(/and done/)]);
		expect([await write(rig, { user: ANYONE }), paid(rig)]).toEqual([[], [600]]);
	});

	test("a tool that reads the agent's input never runs on another session's", async () => {
		const rig = await open();
		await approved(rig, {}, anonymous);
		const readsInput = () => true;
		await write(rig, { user: ANYONE, session: 's2' }, { readsInput });
		expect(paid(rig)).toEqual([]);
		await write(rig, { user: ANYONE }, { readsInput });
		expect(paid(rig)).toEqual([600]);
	});
});

test('an erased approval does not come back, without its arguments, when its call had no effect', async () => {
	const rig = await open(registryWith({}, { rules: [{ askWhen: 'true' }] }));
	const { id } = await approved(rig);
	const lost = await runFromInbox(rig, id, hostOf(rig, TIMEOUT));
	await erasePerson(rig.guard(), { user: 'ann' }, WHY);
	rig.advance('30m');
	expect(await rig.settle(keyOf(lost), 'released')).toMatchObject({ settled: true });
	await write(rig);
	const again = await rig.deliver(refundOf(600));
	expect([rig.effects.map(({ args }) => args), said(again)]).toEqual([
		[{ amount: 600 }],
		'approval_pending',
	]);
});

describe('after a change of secret', () => {
	test('the buttons of an open request work, and the old secret makes none for a later one', async () => {
		const rig = await open();
		const old = { secret: rig.store.secret };
		const press = async (id: string) => {
			const data = buttonData(old, { id, revision: 0, verdict: 'approve' });
			await pressButton(rig.guard(), { data, service: 'slack', names: ['boss'] });
			return (await rig.approval(id)).state;
		};
		const before = await submit(rig, [refundOf(600)]);
		await rotateSecret(rig.guard(), WHY);
		const after = await submit(rig, [refundOf(600, 'r2')]);
		expect([await press(before.ids[0]), await press(after.ids[0])]).toEqual([
			'approved',
			'pending',
		]);
	});

	test('a code that the chat has shown still confirms', async () => {
		const rig = await open();
		const { ids } = await submit(rig, [refundOf(600)], { ...BY_AGENT, byUser: true });
		const message = `confirm ${confirmCode(rig.store, ids[0])}`;
		await rotateSecret(rig.guard(), WHY);
		await write(rig, {}, { message });
		expect(paid(rig)).toEqual([600]);
	});
});

describe('an answer in the chat', () => {
	const ANN = { user: 'ann', tenant: 'acme', session: 's1' };
	async function asked(amounts: number[], { shown = true } = {}) {
		const rig = await open();
		const calls = amounts.map((amount, i) => ({
			...refundOf(amount, `r${i}`),
			caller: { ...ANN, request: `r${i}` },
		}));
		const { ids } = await submit(rig, calls, { ...BY_AGENT, byUser: true });
		for (const id of shown ? ids : [])
			await noteShown(rig.guard(), readCaller({ ...ANN, request: 'shown' }), id);
		const withCodes = (text: string) =>
			text.replace(/#(\d)/g, (_, i) => confirmCode(rig.store, ids[i]));
		const states = () =>
			Promise.all(ids.map(async (id) => (await rig.store.read('approval', id))!.state));
		const send = (text: string, who = {}) => write(rig, who, { message: withCodes(text) });
		return { rig, send, states };
	}

	test.each([
		['Yes!', 'used'],
		['yes, confirm #0', 'used'],
		['Confirm', 'used'],
		['No.', 'rejected'],
		['yes?', 'pending'],
		['yes, but 35', 'pending'],
		['yes 不要', 'pending'],
		['no, confirm #0', 'pending'],
		['do not confirm #0', 'pending'],
		['confirm #0 cancel #0', 'pending'],
		['confirm 0000', 'pending'],
		['always', 'pending'],
	])('"%s" leaves the one question %s', async (text, state) => {
		const { rig, send, states } = await asked([600]);
		await send(text);
		expect([await states(), paid(rig)]).toEqual([[state], state === 'used' ? [600] : []]);
	});

	test('takes several codes, and no bare yes to several questions', async () => {
		const { rig, send, states } = await asked([600, 610, 620]);
		await send('yes');
		expect(paid(rig)).toEqual([]);
		expect(await send('confirm #0 and #2, cancel #1')).toHaveLength(3);
		expect([await states(), paid(rig).sort()]).toEqual([
			['used', 'rejected', 'used'],
			[600, 620],
		]);
	});

	test.each([
		['that was never shown', { shown: false }, {}],
		['in another chat', {}, { session: 's2' }],
		['that came after this very message', {}, { request: 'shown' }],
	])('a bare yes answers no question %s', async (_, how, who) => {
		const { rig, send, states } = await asked([600], how);
		await send('yes', who);
		expect([await states(), paid(rig)]).toEqual([['pending'], []]);
	});
});

describe('the console', () => {
	async function outcomes({ store }: Rig) {
		await indexCalls(store);
		return (await pageOfCalls(store, {}, 10)).calls.reverse().map(({ outcome }) => outcome);
	}

	test.each([
		['done', success({})],
		['unknown', TIMEOUT],
	])('still says %s after both the inbox and the agent took the call up', async (word, outcome) => {
		const rig = await open();
		const { id } = await approved(rig);
		for (let runner = 0; runner < 2; runner++) await runFromInbox(rig, id, hostOf(rig, outcome));
		expect([await outcomes(rig), paid(rig)]).toEqual([[word], [600]]);
	});

	test('still says failed when the approval that a failure gave back expires', async () => {
		const rig = await open();
		await runFromInbox(rig, (await approved(rig)).id, hostOf(rig, TRANSIENT));
		rig.advance('2h');
		await rig.sweep();
		expect(await outcomes(rig)).toEqual(['failed']);
	});

	test('calls a repeat of an open request a duplicate, and another person’s call for its key refused', async () => {
		const rig = await open();
		for (const user of ['ann', 'ann', 'eve'])
			await rig.deliver({ ...refundOf(600), caller: { request: 'r1', user } });
		expect(await outcomes(rig)).toEqual(['waiting', 'duplicate', 'refused']);
	});
});

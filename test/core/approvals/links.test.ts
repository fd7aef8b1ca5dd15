import { notifyApprovers } from '../../../core/approvals/notifyApprovers';
import { serveReview } from '../../../pages/serveReview';
import type { Call } from '../../../core/model/call';
import { requestApprovals } from '../../../core/steps/requestApprovals';
import { KINDS, useRig } from '../steps/rig';
import { FACTS, form, paid, refundOf, registryWith, submit } from './desk';

const openRig = useRig();
const open = (...settings: object[]) => openRig('embedded', registryWith(...settings));

test('only a POST decides, and later visits show the decision', async () => {
	const asked = await submit(await open(), [refundOf(600)]);
	const body = form(asked.ids[0], 'approve');
	for (const method of ['HEAD', 'GET', 'GET', 'PUT']) {
		expect(await asked.visit('boss', { method, body, query: body })).toMatchObject({
			resume: false,
		});
	}
	expect(await asked.state()).toBe('pending');
	expect((await asked.answer('boss')).resume).toBe(true);
	expect((await asked.visit('boss')).html).toContain('Recorded decision');
	expect((await asked.answer('boss')).status).toBe(200);
	expect((await asked.answer('boss', 'reject')).status).toBe(409);
	expect(await asked.wake()).toEqual(['ran']);
});

test.each(KINDS)('%s: two decisions at once have one winner, and wake once', async (kind) => {
	const rig = await openRig(kind, registryWith());
	for (const verdicts of [
		['approve', 'reject'],
		['reject', 'approve'],
	]) {
		const approvers = ['al', 'bo'];
		const asked = await submit(rig, [refundOf(600, verdicts[0])], { approvers });
		const pages = await Promise.all(approvers.map((name, i) => asked.answer(name, verdicts[i])));
		const { votes } = await rig.approval(asked.ids[0]);
		expect(votes).toHaveLength(1);
		const [{ approver, verdict }] = votes;
		for (const [i, { html, status, resume }] of pages.entries()) {
			expect(html).toContain(`${approver}</bdi></strong> ${verdict}`);
			expect([status, resume]).toEqual(approvers[i] === approver ? [200, true] : [409, false]);
		}
		expect(await asked.wake()).toEqual([verdict === 'approve' ? 'ran' : 'approval_rejected']);
	}
});

test('a wake that was lost is asked for again, but never once the execution has gone on', async () => {
	const rig = await open();
	const asked = await submit(rig, [refundOf(600)]);
	await asked.answer('boss');
	rig.advance('1m');
	expect((await asked.visit('boss')).resume).toBe(true);
	await asked.wake();
	rig.advance('1m');
	expect((await asked.visit('boss')).resume).toBe(false);
});

test('an old link approves no later request', async () => {
	const rig = await open();
	const first = await submit(rig, [refundOf(525)]);
	await first.answer('boss');
	await first.wake();
	const second = await submit(rig, [refundOf(999, 'r2')]);
	const { html } = await first.post('boss', form(second.ids[0], 'approve'));
	expect(html).toContain('Approved and done');
	expect([await second.wake(), paid(rig)]).toEqual(['waiting', [525]]);
});

test('a link that is cut, altered or taken elsewhere does not work', async () => {
	const rig = await open();
	const asked = await submit(rig, [refundOf(600)]);
	const token = asked.tokens.get('boss')!;
	const renamed = Buffer.from(JSON.stringify([asked.review!.id, 'cfo'])).toString('base64url');
	const request = { method: 'POST', body: form(asked.ids[0], 'approve'), headers: {}, inbox: '' };
	const pages = [
		...[undefined, token.slice(0, -1), [token], `${renamed}.${token.split('.')[1]}`].map((review) =>
			asked.visit('boss', { ...request, query: { review } }),
		),
		asked.visit('boss', { ...request, inbox: 'another' }),
		serveReview(rig.guard(), { ...request, query: { review: token } }),
	];
	for (const page of pages) expect((await page).status).toBe(404);
	expect(await asked.state()).toBe('pending');
});

test('a page outlives the shortest-lived request on it', async () => {
	const credit = { input: { type: 'object' }, approval: { expires: '7d' } };
	const rig = await open({}, { once: { key: 'caller.request', keep: '1h' } }, { credit });
	const asked = await submit(rig, [refundOf(600), { tool: 'credit' }]);
	rig.advance('3d');
	await rig.sweep();
	await rig.store.prune();
	await asked.post('boss', form(asked.ids[1], 'approve'));
	expect(await asked.wake()).toEqual(['approval_expired', 'ran']);
});

describe('an inbox', () => {
	const inbox = 'approvals';
	const list = { query: { list: 'open' } };
	const linksOn = ({ html }) => html.match(/href="\?review=[^"&]+"/g) ?? [];

	test('reports each decision once, and not a vote short of the quorum', async () => {
		const asked = await submit(await open({ quorum: 2 }), [refundOf(600)], {
			inbox,
			approvers: ['al', 'bo', 'cy'],
		});
		const decided: string[][] = [];
		for (const name of ['al', 'bo', 'bo', 'cy']) decided.push((await asked.answer(name)).decided);
		expect(decided).toEqual([[], asked.ids, [], []]);
	});

	test("lists an approver's open requests, while the link is young", async () => {
		const rig = await open();
		const first = await submit(rig, [refundOf(600)], { inbox });
		rig.advance('30m');
		const second = await submit(rig, [refundOf(600, 'r2')], { inbox });
		await submit(rig, [refundOf(600, 'r3')], { inbox, approvers: ['other'] });
		await submit(rig, [refundOf(600, 'r4')], { inbox: 'elsewhere' });
		await submit(rig, [refundOf(600, 'r5')], { inbox, identityHeader: 'x-user' });
		await (await submit(rig, [refundOf(600, 'r6')], { inbox })).answer('boss');
		expect(linksOn(await first.visit('boss', list))).toEqual(
			[first, second].map(({ tokens }) => `href="?review=${tokens.get('boss')}"`),
		);
		rig.advance('30m');
		expect(linksOn(await first.visit('boss', list))).toEqual([]);
		expect(linksOn(await second.visit('boss', list))).toHaveLength(1);
	});

	test('counts what waits on all pages, and lists last what only waits for others', async () => {
		const rig = await open({ quorum: 2 });
		const calls = Array.from({ length: 30 }, (_, i) => refundOf(600 + i, `r${i}`));
		const first = await submit(rig, [calls[0]], { inbox, approvers: ['boss', 'lead'] });
		rig.advance('1m');
		await submit(rig, calls.slice(1), { inbox, approvers: ['boss', 'lead'] });
		const shown = async (person) => (await first.visit(person, list)).html;
		expect(await shown('boss')).toContain('Waiting for your answer: 30.');
		await first.answer('boss');
		expect(await shown('boss')).toContain('Waiting for your answer: 29.');
		expect(await shown('boss')).not.toContain('1 of 2 approvals');
		expect(await shown('lead')).toMatch(/answer: 30\..*1 of 2 approvals/s);
	});

	test('wakes a waiting execution itself, and stores no link', async () => {
		const rig = await open();
		const asked = await submit(rig, [refundOf(600)], { inbox, waits: true });
		const token = asked.tokens.get('boss')!;
		expect(await asked.wake()).toBe('waiting');
		expect(JSON.stringify(await rig.store.read('review', asked.review!.id))).not.toContain(token);

		expect(await asked.answer('boss')).toMatchObject({
			status: 200,
			wakeUps: [{ url: `https://n8n.test/wait?review=${token}` }],
			decided: [],
		});
		expect((await asked.visit('boss', { inbox: '' })).resume).toBe(true);
		expect(await asked.wake()).toEqual(['ran']);
		rig.advance('1m');
		expect((await asked.visit('boss')).status).toBe(200);
	});
});

test("a notification's error that quotes the message gives away no link", async () => {
	const rig = await open();
	const { execution, answers } = await rig.checked(refundOf(600));
	const { review } = await requestApprovals(execution.guard, { inbox: '', identityHeader: '' }, [
		{ call: answers[0].call as Call, approvers: ['Boss'] },
	]);
	let token = '';
	const error = await notifyApprovers(execution.guard, review!, {
		urlFor: (issued) => `https://n8n.test/?review=${(token = issued)}`,
		send: ({ url }) =>
			Promise.reject(Object.assign(new Error(`Refused ${url}`), { description: url })),
	}).catch((thrown) => thrown);
	expect(error.message).toBe('Refused https://n8n.test/?review=[removed]');
	const kept = [await rig.audit(), await rig.approval(review!.approvalIds[0])];
	expect(JSON.stringify([...kept, error.description, error.stack])).not.toContain(token.slice(-64));
});

test('a batch with an approver for each call tells each of them once', async () => {
	const execution = (await open()).execution();
	const refunds = Array.from({ length: 1000 }, (_, i) => refundOf(600, `r${i}`));
	const checked = await execution.check(await execution.validate(refunds), { facts: FACTS });
	const { review } = await requestApprovals(
		execution.guard,
		{ inbox: '', identityHeader: '' },
		checked.map(({ call }, i) => ({ call: call as Call, approvers: [`p${i}`, i ? 'cfo' : 'CFO'] })),
	);
	expect(review!.recipients).toHaveLength(1001);
	expect(review!.recipients.slice(0, 3)).toEqual(['p0', 'CFO', 'p1']);
});

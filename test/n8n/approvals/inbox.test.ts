import { calledBy, node, webhook, workflow } from '../../../harness/n8n/workflow';
import { decide, verdictFields } from '../../../harness/reviewForm';
import { startModel } from '../../../harness/standIns/scriptedModel';
import { waitFor } from '../../../harness/waitFor';
import { sharedN8n } from '../../support/sharedN8n';
import { validate } from '../gates';
import { codesOf, entry, FINANCE, inboxTrigger, openOffice, pageText, type Office } from './office';

const n8n = sharedN8n();
const inboxPath = `approvals/${crypto.randomUUID()}`;
const LEAD = 'lead@example.com';
let office: Office, pending, waiting, inbox;

beforeAll(async () => {
	office = await openOffice(n8n);
	const approvers = `={{ $('Webhook').first().json.body.approvers ?? '${FINANCE}, ${LEAD}' }}`;
	const paying = workflow('Inbox');
	office.payOut(paying, [inboxTrigger(`/${inboxPath}/`), 1]);
	[pending, waiting, inbox] = await Promise.all(
		[
			office.refundFlow('Answer pending', { approvers, mode: 'inbox', inboxPath: ` ${inboxPath}` }),
			office.refundFlow('Wait with an inbox', { approvers, options: { inboxPath } }),
			paying,
		].map((flow) => n8n.publish(flow)),
	);
});
afterAll(() => office.stop());

/** What the inbox has given out for these requests, on Not Approved and on Approved. */
async function fired(ids: string[]) {
	const executions = await n8n.awaitExecutions(inbox, 0);
	return [0, 1].map((output) =>
		executions
			.flatMap((execution) => execution.outputs('Inbox')[output] ?? [])
			.filter(({ approval }) => ids.includes((approval as { id: string }).id)),
	);
}

const untilFired = (ids: string[], count = 1) =>
	waitFor('the inbox to fire', async () => {
		const outputs = await fired(ids);
		return outputs.flat().length >= count && outputs;
	});

const idsOf = (execution) => execution.outputs('Gate')[0].map(({ refusal }) => refusal.approvalId);

/** Both open the page, and then answer at the same moment. */
async function race(refund) {
	const links = [await refund.link(FINANCE), await refund.link(LEAD)];
	const [field] = verdictFields(await pageText(links[0]));
	const pages = await Promise.all(
		['approve', 'reject'].map(async (verdict, i) => {
			const body = new URLSearchParams({ [field]: verdict });
			const response = await fetch(links[i], { method: 'POST', body });
			return { status: response.status, html: await response.text() };
		}),
	);
	expect(pages.map(({ status }) => status).sort()).toEqual([200, 409]);
	const approved = pages[0].status === 200;
	const outcome = approved
		? `${FINANCE}</bdi></strong> approved`
		: `${LEAD}</bdi></strong> rejected`;
	for (const { html } of pages) expect(html).toContain(outcome);
	return { id: field.split(':')[1], links, approved, outcome };
}

test.concurrent(
	"a workflow with calls of its own runs those, and not another workflow's",
	async () => {
		const settings = { mode: 'inbox', inboxPath: crypto.randomUUID() };
		const built = workflow('With its own inbox');
		const asking = office.mailingGate(built, settings);
		built.chain([office.check(built, entry()), 2], asking);
		office.payOut(built, [inboxTrigger(settings.inboxPath), 1]);
		const own = await n8n.publish(built);
		const other = await n8n.publish(office.refundFlow('Unrelated', settings));
		const [ours, theirs] = [office.request([600]), office.request([700])];
		await ours.deliver(own);
		await theirs.deliver(other);
		for (const refund of [ours, theirs]) await decide(await refund.link(), ['approve']);
		await n8n.awaitExecutions(own, 3);
		expect([ours.paid(), theirs.paid()]).toEqual([[600], []]);
		await theirs.deliver(other);
		expect(theirs.paid()).toEqual([700]);
	},
);

test.concurrent('a batch is answered at once, and each decision fires once', async () => {
	const refund = office.request([600, 20, 700], { approvers: FINANCE });
	const first = await refund.deliver(pending);
	expect(codesOf(first)).toEqual(['approval_pending', 'approval_pending']);
	expect(idsOf(await refund.deliver(pending))).toEqual(idsOf(first));
	expect([refund.paid(), refund.mails().length]).toEqual([[20], 1]);

	const link = await refund.link();
	const [approve, reject] = verdictFields(await pageText(link));
	await fetch(link, { method: 'HEAD' });
	await fetch(`${link}&${reject}=approve`);
	for (const fields of [{ [approve]: 'approve' }, { [reject]: 'reject', reason: 'No receipt' }]) {
		const body = new URLSearchParams(fields);
		for (let i = 0; i < 2; i++) await fetch(link, { method: 'POST', body });
	}
	expect(await untilFired(idsOf(first), 2)).toMatchObject([
		[
			{
				toolResult: expect.anything(),
				refusal: { message: expect.stringContaining('No receipt') },
			},
		],
		[{ toolCall: { args: { amount: 600 }, request: refund.body.request } }],
	]);
	expect(await pageText(link)).toContain('Approved and done');

	await refund.deliver(pending);
	expect([refund.paid(), refund.mails().length]).toEqual([[600, 20], 1]);
});

test.concurrent('two decisions at once have one winner, whom both people see', async () => {
	const refund = office.request([600]);
	await refund.deliver(pending);
	const { id, approved } = await race(refund);
	expect((await untilFired([id])).map(({ length }) => length)).toEqual(approved ? [0, 1] : [1, 0]);
	expect(refund.paid()).toEqual(approved ? [600] : []);
});

test.concurrent('the links of a waiting gate show the decision after it has ended', async () => {
	const refund = office.request([600]);
	const parked = await refund.deliver(waiting);
	expect(parked.status).toBe('waiting');
	const { id, links, approved, outcome } = await race(refund);
	await office.ended(parked);
	for (const link of links) expect(await pageText(link)).toContain(outcome);
	expect(await fired([id])).toEqual([[], []]);
	expect(refund.paid()).toEqual(approved ? [600] : []);
});

test.concurrent(
	"an approver's list leads to their other requests, and to nobody else's",
	async () => {
		const [mine, alsoMine, other] = ['me@x.test', 'me@x.test', 'you@x.test'].map((approvers) =>
			office.request([600], { approvers }),
		);
		for (const refund of [mine, alsoMine, other]) await refund.deliver(pending);
		const link = await mine.link('me@x.test');
		const listed = [...(await pageText(`${link}&list=open`)).matchAll(/href="(\?review=[^"]+)"/g)];
		expect(listed).toHaveLength(2);

		await decide(new URL(listed[1][1], link).href, ['approve']);
		await waitFor('the refund', () => alsoMine.paid().length > 0);
		expect([mine.paid(), alsoMine.paid(), other.paid()]).toEqual([[], [600], []]);
	},
);

test.concurrent(
	"an agent's workflow tool answers pending, and a repeat finds the request",
	async () => {
		const refund = office.request([600]);
		const tool = workflow('Refund tool');
		const start = calledBy();
		const caller = {
			user: 'customer',
			tenant: 'acme',
			callerDetails: { request: refund.body.request },
		};
		const checking = office.check(
			tool,
			start,
			validate({ ...caller, options: { inputField: 'query' } }),
		);
		tool.chain([checking, 2], office.mailingGate(tool, { mode: 'inbox', inboxPath }));
		const workflowId = { __rl: true, mode: 'id', value: (await n8n.publish(tool)).id };

		const toolCalls = [
			{ name: 'refund', arguments: { input: JSON.stringify(refund.body.call[0]) } },
		];
		const model = await startModel(({ turn }) => (turn < 2 ? { toolCalls } : { text: 'Pending' }));
		try {
			const agent = node('Agent', 'ai.agent', 3.1, { promptType: 'define', text: 'Refund me' });
			const chat = node(
				'Model',
				'ai.lmChatOpenAi',
				1.3,
				{ model: { __rl: true, mode: 'id', value: 'scripted' }, responsesApiEnabled: false },
				{ credentials: [await n8n.createCredential('openAiApi', model.credential)] },
			);
			const flow = workflow('Agent')
				.chain(webhook(), agent)
				.attach(chat, 'ai_languageModel', agent)
				.attach(node('refund', 'ai.toolWorkflow', 2.2, { workflowId }), 'ai_tool', agent);
			expect((await n8n.call(await n8n.publish(flow), {})).body).toEqual({ output: 'Pending' });

			const told = model.requests.at(-1)!.toolResults.map((text) => JSON.parse(text)[0].refusal);
			expect(told).toEqual([told[0], told[0]]);
			expect([told[0].code, refund.mails().length]).toEqual(['approval_pending', 1]);
			await decide(await refund.link(), ['approve']);
			await untilFired([told[0].approvalId]);
			expect(refund.paid()).toEqual([600]);
		} finally {
			await model.stop();
		}
	},
);

test.concurrent('a call that is approved during a stop runs when the stop is lifted', async () => {
	const user = crypto.randomUUID();
	async function turn(operation: string) {
		const stop = {
			resource: 'stop',
			operation,
			scope: 'user',
			name: user,
			by: 'ana',
			reason: 'A drill',
		};
		const flow = workflow('Switch').chain(webhook(), node('Ledger', 'guard.guardLedger', 1, stop));
		expect((await n8n.call(await n8n.publish(flow), {})).status).toBe(200);
	}
	const refund = office.request([600], { user, approvers: FINANCE });
	await refund.deliver(pending);
	await turn('stop');
	const link = await refund.link();
	await decide(link, ['approve']);
	await waitFor('the stop to hold it', async () => (await pageText(link)).includes('has stopped'));
	expect(refund.paid()).toEqual([]);
	await turn('start');
	await waitFor('the call to run', async () =>
		(await pageText(link)).includes('Approved and done'),
	);
	expect(refund.paid()).toEqual([600]);
});

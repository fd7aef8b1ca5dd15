import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Notification } from '../../../core/approvals/view';
import { calledBy, node, workflow } from '../../../harness/n8n/workflow';
import { decide } from '../../../harness/reviewForm';
import { listen, sendJson, type Listening } from '../../../harness/standIns/listen';
import { sharedN8n } from '../../support/sharedN8n';
import { gate, REFUND_REGISTRY } from '../gates';
import { entry, inboxTrigger, openOffice, pageText, type Office } from './office';

const n8n = sharedN8n();
const inboxPath = crypto.randomUUID();
let office: Office, chat: Listening, byWorkflow, viaInbox;

/** What the chat service does with a message about each order. It answers with the status given. */
const onMessage = new Map<string, (message: Notification) => Promise<number> | number>();

async function notifyingWith(...steps) {
	const { id } = await n8n.publish(workflow('Notify').chain(calledBy(), ...steps));
	return { notifyWith: 'workflow', notifyWorkflow: { __rl: true, mode: 'id', value: id } };
}

function flowWith(approval) {
	const flow = workflow('Notifying gate');
	flow.chain([office.check(flow, entry()), 2], approval);
	office.payOut(flow, [approval, 1]);
	return flow;
}

beforeAll(async () => {
	office = await openOffice(n8n);
	chat = await listen(
		createServer(async (request, response) => {
			const message = (await json(request)) as Notification;
			const [, handle] = [...onMessage].find(([orderId]) => message.text.includes(orderId))!;
			sendJson(response, await handle(message), {});
		}),
	);
	const notify = await notifyingWith(
		node('Chat', 'httpRequest', 4.3, {
			method: 'POST',
			url: `http://127.0.0.1:${chat.port}`,
			sendBody: true,
			specifyBody: 'json',
			jsonBody: '={{ $json }}',
		}),
	);
	[byWorkflow, viaInbox] = await Promise.all([
		n8n.publish(flowWith(gate({ ...notify, approvers: 'U012AB' }))),
		n8n.publish(
			flowWith(gate({ ...notify, options: { inboxPath } })).chain(inboxTrigger(inboxPath)),
		),
	]);
});
afterAll(() => Promise.all([office.stop(), chat.stop()]));

test.concurrent(
	'a link works even before the wait has begun, and opening it decides nothing',
	async () => {
		const refund = office.request([600]);
		let message, early;
		onMessage.set(refund.orders[0].id, async (sent) => {
			message = sent;
			early = (await fetch(sent.url)).status;
			return 200;
		});
		const waiting = await refund.deliver(byWorkflow);
		expect([early, waiting.status]).toEqual([200, 'waiting']);
		expect(message).toMatchObject({
			approver: 'U012AB',
			subject: `Approval needed: Issue refund: Order ID ${refund.orders[0].id}, Amount 600`,
			html: expect.stringContaining('Review and decide'),
		});
		await decide(message.url, ['approve']);
		await office.ended(waiting);
		expect(refund.paid()).toEqual([600]);
	},
);

test.concurrent('an inbox takes a decision even before the wait has begun', async () => {
	const refund = office.request([600]);
	let early;
	onMessage.set(refund.orders[0].id, async ({ url }) => {
		early = (await decide(url, ['approve'])).status;
		return 200;
	});
	const done = await refund.deliver(viaInbox);
	expect([early, done.status, refund.paid()]).toEqual([200, 'success', [600]]);
});

test.concurrent('a failed notification stops the call, and a repeat asks afresh', async () => {
	const refund = office.request([600]);
	const links: string[] = [];
	onMessage.set(refund.orders[0].id, ({ url }) => (links.push(url) === 1 ? 500 : 200));
	expect((await refund.deliver(viaInbox)).status).toBe('error');
	expect(await pageText(links[0])).toContain('The notification failed');

	const waiting = await refund.deliver(viaInbox);
	expect(refund.paid()).toEqual([]);
	await decide(links[1], ['approve']);
	await office.ended(waiting);
	expect(refund.paid()).toEqual([600]);
});

test.concurrent.each(['$json.toolCall.args.amount', "$('Policy').item.json.toolCall.args.amount"])(
	"a node on Notify that reads %s reads its own call's, and its link opens only those calls",
	async (amount) => {
		const flow = office.refundFlow('Own item', { approvers: '' });
		const { parameters } = flow.nodes.find(({ name }) => name === 'Mail')!;
		parameters.toEmail = `=manager{{ ${amount} }}@example.com`;
		const refund = office.request([20, 600, 700, 600]);
		const waiting = await refund.deliver(await n8n.publish(flow));
		const named = (text) => refund.orders.flatMap(({ id }, i) => (text.includes(id) ? [i] : []));
		const links = [
			await refund.link('manager600@example.com'),
			await refund.link('manager700@example.com'),
		];
		expect(refund.mails().map(({ text }) => named(text))).toEqual([[1, 3], [2]]);
		expect((await Promise.all(links.map((link) => pageText(link)))).map(named)).toEqual([
			[1, 3],
			[2],
		]);

		await decide(links[1], ['reject'], { name: 'Bo' });
		await decide(links[0], ['approve', 'approve'], { name: 'Ann' });
		await office.ended(waiting);
		expect(refund.paid()).toEqual([20, 600, 600]);
	},
);

describe('a gate that cannot notify says why, and pays nothing', () => {
	async function failure(flow) {
		const refund = office.request([600]);
		const { status, error } = await refund.deliver(await n8n.publish(flow));
		expect([status, refund.paid()]).toEqual(['error', []]);
		return error;
	}

	test.concurrent('with nothing attached', async () => {
		expect(await failure(flowWith(gate()))).toBe('Nobody can be told that a call needs approval');
	});

	test.concurrent('with a field left for a model to fill in', async () => {
		const flow = office.refundFlow('Unknown name');
		flow.nodes.find(({ name }) => name === 'Mail')!.parameters.toEmail = "={{ $fromAI('To') }}";
		expect(await failure(flow)).toContain('asks for "To"');
	});

	test.concurrent('with a workflow that waits', async () => {
		const notify = await notifyingWith(node('Wait', 'wait', 1.1, { resume: 'webhook' }));
		expect(await failure(flowWith(gate(notify)))).toBe('The notification workflow must not wait');
	});
});

test.concurrent.each([
	['all@example.com', 'error', 0],
	['={{ $json.approver }}', 'waiting', 2],
])('a quorum whose workflow mails the links to %s: %s', async (toEmail, status, mails) => {
	const message = {
		fromEmail: 'guard@example.com',
		toEmail,
		emailFormat: 'text',
		text: '={{ $json.text }}',
	};
	const notify = await notifyingWith(
		node('Mail', 'emailSend', 2.1, message, { credentials: [office.smtp] }),
	);
	const flow = office.refundFlow(
		'Quorum',
		{ ...notify, approvers: 'al@example.com, bo@example.com' },
		{ registry: REFUND_REGISTRY.replace('expires:', 'quorum: 2, expires:') },
	);
	const refund = office.request([600]);
	const ended = await refund.deliver(await n8n.publish(flow));
	expect([ended.status, refund.mails().length]).toEqual([status, mails]);
	if (ended.error) expect(ended.error).toContain('the same place');
});

import { randomUUID } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { deliver, refundRequest } from '../../../demo/refundFlow';
import { node, workflow } from '../../../harness/n8n/workflow';
import { decide, linkIn, verdictFields } from '../../../harness/reviewForm';
import { setStage, type Stage } from '../../../harness/stage';
import { startTelegram } from '../../../harness/standIns/chatServices';
import { waitFor } from '../../../harness/waitFor';
import { launchBrowser } from '../../support/browser';
import { openChat } from '../../support/hostedChat';
import { sharedN8n } from '../../support/sharedN8n';
import { byButton } from '../buttonTool';
import { guardedFlow, linkFor, refund, refundTool } from '../guardedAgent';
import { pageText } from './office';

const n8n = sharedN8n();
let stage: Stage, browser: Browser;
beforeAll(async () => {
	[stage, browser] = await Promise.all([setStage(n8n), launchBrowser()]);
});
afterAll(() => Promise.all([stage.stop(), browser.close()]));

/** A refund template with an approver of its own, and the means to ask it for a large refund. */
async function publishRefunds(file: string, approver = `${randomUUID()}@example.com`) {
	const template = stage.load(file, { replace: { 'finance@example.com': approver } });
	const inbox = template.nodes.find(({ type }) => type.endsWith('.approvalInboxTrigger'))!;
	for (const { parameters } of template.nodes)
		if (parameters.inboxPath) parameters.inboxPath = inbox.parameters.path;
	const flow = await n8n.publish(template);
	return async () => {
		const order = stage.shop.addOrder();
		const message = `The desk of order ${order.id} is scratched. Please refund 600.`;
		const args = { orderId: order.id, amount: 600, reason: 'customer_request' };
		stage.model.on(message, { output: { tool: 'issue_refund', arguments: args } });
		return { order, message, ...(await deliver(stage, flow, refundRequest(message))) };
	};
}

test.concurrent(
	'of five that are approved at once, the one whose order is gone holds up no other',
	async () => {
		const ask = await publishRefunds('approval-inbox.json');
		const asked = await Promise.all([1, 2, 3, 4, 5].map(ask));
		const [gone, ...others] = asked.map(({ order }) => order);
		const link = await linkFor(stage, gone.id);
		stage.shop.orders.delete(gone.id);
		const page = await browser.newPage();
		page.setDefaultTimeout(120_000);
		await page.goto(`${link}&list=open`);
		for (const box of await page.getByRole('checkbox').all()) await box.check();
		await page.getByRole('button', { name: 'Approve ticked' }).click();
		await waitFor('four refunds', () => others.every(({ refunded }) => refunded === 600));
		await waitFor('the fifth to end', async () =>
			/Approved, but not done/.test(await pageText(link)),
		);
		expect(stage.shop.effects({ orderId: gone.id })).toEqual([]);
	},
);

test.concurrent.each(['approval-inbox.json', 'refund-one-node.json'])(
	'%s mails what the customer wrote, and asks whoever a request is handed to',
	async (file) => {
		const { order, message, status } = await (await publishRefunds(file))();
		const mail = await stage.mail.awaitMail(({ text }) => text.includes(order.id));
		expect([status, mail.text]).toEqual([202, expect.stringContaining(`They wrote: "${message}"`)]);
		expect(mail.subject).toContain(`Issue refund: Order ID ${order.id}, Amount 600`);
		expect(mail.text).toMatch(/Decide by \d+ \w+ \d{4}, \d\d:\d\d New York time/);

		const approvalId = verdictFields(await pageText(linkIn(mail)))[0].split(':')[1];
		const to = `${randomUUID()}@example.com`;
		const reassign = {
			resource: 'approval',
			operation: 'reassign',
			approvalId,
			to,
			by: 'ana',
			reason: 'Away',
		};
		const handed = await n8n.run(
			workflow('Reassign').chain(
				node('Start', 'manualTrigger', 1),
				node('Ledger', 'guard.guardLedger', 1, reassign),
			),
		);
		expect(handed.outputs('Ledger')[0]).toMatchObject([{ reassigned: true, asked: true }]);
		await decide(linkIn(await stage.mail.awaitMail((one) => one.to.includes(to))), ['approve']);
		await waitFor('the refund', () => order.refunded === 600);
	},
);

test.concurrent("refund.json answers with an error if the approver's mailbox refuses", async () => {
	const approver = `${randomUUID()}@example.com`;
	stage.mail.refused.push(approver);
	const { status, order } = await (await publishRefunds('refund.json', approver))();
	expect([status, order.refunded]).toEqual([500, 0]);
});

test.concurrent('support-chat.json says that it waits, and then answers', async () => {
	const template = stage.load('support-chat.json', {
		parameters: { 'Support Chat': { authentication: 'none' }, 'Guard Tools': { user: 'staff' } },
	});
	await n8n.publish(template);
	const url = `${n8n.url}/webhook/${template.nodes[0].webhookId}/chat`;
	const chat = await openChat(browser, url);
	const order = stage.shop.addOrder();
	const words = `Please refund 300 of order ${order.id}`;
	stage.model.on(words, { toolCalls: [refund(order, 300)] }, { text: 'It is refunded.' });
	const waits = await chat.say(words);
	expect([waits, order.refunded]).toEqual([
		expect.stringMatching(/needs approval.*approve\.$/s),
		0,
	]);
	await decide(await linkFor(stage, order.id), ['approve']);
	await chat.replies.getByText('It is refunded.').waitFor();
	await chat.photograph('support');
	expect(order.refunded).toBe(300);
});

test.concurrent(
	'a plain Telegram node asks, and telegram-outcomes.json tells the user once',
	async () => {
		const telegram = await startTelegram();
		try {
			const credential = await n8n.createCredential('telegramApi', telegram.credential);
			const credentials = [credential];
			const guard = { askFirstTools: 'issue_refund', approvers: '4711' };
			const flow = guardedFlow(stage, 'Agent 3', { guard, tools: [refundTool(stage)] });
			const [trigger, agent] = flow.nodes;
			Object.assign(
				trigger,
				node('Webhook', 'telegramTrigger', 1.2, { updates: ['message'] }, { credentials }),
			);
			agent.parameters.text = '={{ $json.message.text }}';
			const reply = {
				chatId: "={{ $('Webhook').item.json.message.chat.id }}",
				text: '={{ $json.output }}',
			};
			const fields = { chatId: byButton('Chat_ID'), text: byButton('Text') };
			flow.chain(agent, node('Reply', 'telegram', 1.2, reply, { credentials })).attach(
				node('Ask', 'telegramTool', 1.2, fields, { credentials }),
				'ai_tool',
				flow.nodes.find(({ name }) => name === 'Guard')!,
				2,
			);
			await n8n.publish(flow);

			const id = Date.now();
			const sentTo = (chat) =>
				telegram.messages
					.filter(({ chat_id }) => String(chat_id) === String(chat))
					.map(({ text }) => text!);
			async function write(text: string) {
				const before = sentTo(id).length;
				await telegram.deliver({
					update_id: randomUUID(),
					message: { from: { id }, chat: { id }, text },
				});
				return await waitFor('the reply', () => sentTo(id)[before]);
			}
			const order = stage.shop.addOrder();
			stage.model.on(
				`Refund ${order.id}`,
				{ toolCalls: [refund(order, 5)] },
				{ text: 'Passed on.' },
			);
			expect(await write(`Refund ${order.id}`)).toContain('waits for approval');
			const link = linkIn({ text: sentTo(4711)[0] } as never);
			await decide(link, ['approve']);
			await waitFor('the outcome', async () =>
				(await pageText(link)).includes('Approved and done'),
			);

			const outcomes = stage.load('telegram-outcomes.json', {
				credentials: { Telegram: credential },
			});
			for (let minute = 0; minute < 2; minute++) await n8n.run(outcomes);
			expect([sentTo(id).slice(1), order.refunded]).toEqual([
				[expect.stringMatching(RegExp(`^Approved and done.*${order.id}.*Result: `))],
				5,
			]);
			stage.model.on(`Thanks ${id}`, ({ body }) => ({
				text: JSON.stringify(body.tools).includes(order.id) ? 'I know.' : 'For what?',
			}));
			expect(await write(`Thanks ${id}`)).toMatch(/^I know\.(?!.*Approved)/s);
		} finally {
			await telegram.stop();
		}
	},
);

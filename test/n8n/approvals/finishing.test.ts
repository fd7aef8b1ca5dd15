import { randomUUID } from 'node:crypto';
import { node, workflow } from '../../../harness/n8n/workflow';
import { decide, linkIn } from '../../../harness/reviewForm';
import { setStage, type Stage } from '../../../harness/stage';
import { waitFor } from '../../../harness/waitFor';
import { sharedN8n } from '../../support/sharedN8n';
import {
	codes,
	guardedFlow,
	linkFor,
	orderLookup,
	publishGuarded,
	refund,
	refundTool,
	script,
	type Entry,
} from '../guardedAgent';
import { inboxTrigger } from './office';

const n8n = sharedN8n();
const inboxPath = randomUUID();
const ASK_FIRST = { askFirstTools: 'issue_refund', approvers: 'lead@example.com' };
let stage: Stage;
beforeAll(async () => {
	stage = await setStage(n8n);
	await n8n.publish(workflow('Inbox').chain(inboxTrigger(inboxPath)));
});
afterAll(() => stage.stop());

async function chatWith(
	entry: Entry,
	{ responseMode = 'lastNode', options = {}, version = 0, merges = false } = {},
) {
	const wiring = {
		guard: { ...ASK_FIRST, options },
		tools: [refundTool(stage)],
		lookups: [orderLookup(stage)],
		notify: true,
	};
	const flow = guardedFlow(stage, entry, wiring);
	const [trigger, agent] = flow.nodes;
	Object.assign(
		trigger,
		node('Webhook', 'ai.chatTrigger', 1.3, {
			public: true,
			mode: 'webhook',
			options: { responseMode },
		}),
	);
	agent.parameters.text = '={{ $json.chatInput }}';
	if (version) agent.typeVersion = version;
	if (merges)
		flow.chain(
			agent,
			node('Merge', 'merge', 3.2),
			node('Reply', 'set', 3.4, {
				mode: 'raw',
				jsonOutput: '={{ { output: $json.output + " (merged)" } }}',
			}),
		);
	const saved = await n8n.publish(flow);
	const sessionId = randomUUID();
	async function say(chatInput: string, session = sessionId) {
		const body = JSON.stringify({ sessionId: session, chatInput });
		const headers = { 'content-type': 'application/json' };
		const response = await waitFor('the chat', async () => {
			const sent = await fetch(`${n8n.url}/webhook/${trigger.webhookId}/chat`, {
				method: 'POST',
				headers,
				body,
			});
			return sent.status !== 404 && sent;
		});
		return await response.text();
	}
	return {
		saved,
		say,
		ask: (order, amount = 5) => say(script(stage, entry, [[refund(order, amount)]]).prompt),
		hello: (session?) => say(script(stage, entry, []).prompt, session),
	};
}

const WAITS = 'Not done yet, as it waits for approval: issue refund.';
const AGAIN = 'Write again later to hear how it ended.';

test.concurrent.each<[string, Entry, object, string]>([
	['AI Agent 1', 'Agent 2', { version: 1.9 }, `{"output":"Done\\n\\n${WAITS}\\n\\n${AGAIN}"}`],
	['AI Agent 2 before a Merge', 'Agent 2', { merges: true }, `${AGAIN} (merged)`],
	[
		'a streaming AI Agent 2',
		'Agent 2',
		{ responseMode: 'streaming', options: { inboxPath } },
		WAITS,
	],
	['AI Agent 3', 'Agent 3', {}, `if they approve. ${AGAIN}`],
])(
	'under %s, an approved call runs by itself, and only its own chat is told',
	async (_, entry, settings, reply) => {
		const chat = await chatWith(entry, settings);
		const order = stage.shop.addOrder();
		expect([await chat.ask(order), order.refunded]).toEqual([expect.stringContaining(reply), 0]);
		const link = await linkFor(stage, order.id);
		expect(await (await fetch(link)).text()).toMatch(/They wrote.*From your systems.*paid/s);
		await decide(link, ['approve']);
		await n8n.awaitExecutions(chat.saved, 1, ['success']);
		expect(order.refunded).toBe(5);

		const update = `Approved and done: Issue refund: Order ID ${order.id}`;
		expect(await chat.hello('someone else')).not.toContain(order.id);
		expect(await chat.hello()).toContain(update);
		expect(JSON.stringify(stage.model.requests.map(({ body }) => body.tools))).toContain(update);
		expect([await chat.hello(), order.refunded]).toEqual([
			expect.not.stringContaining(order.id),
			5,
		]);
	},
);

test.concurrent('a paused chat that is stopped strands nothing', async () => {
	const chat = await chatWith('Agent 3', { options: { inboxPath } });
	const order = stage.shop.addOrder();
	const stop = async (count) =>
		n8n.rest(
			'POST',
			`/executions/${(await n8n.awaitExecutions(chat.saved, count)).at(-1)!.id}/stop`,
		);
	await chat.ask(order);
	await stop(1);
	await chat.ask(order);
	await stop(2);
	const links = stage.mail.mails.filter(({ text }) => text.includes(order.id)).map(linkIn);
	expect(await (await fetch(links[0])).text()).toContain('was stopped');
	expect((await decide(links[1], ['approve'])).html).toMatch(/Approved, not run yet.*next writes/s);
	expect([await chat.hello(), order.refunded]).toEqual([
		expect.stringContaining('Approved and done'),
		5,
	]);
});

test.concurrent.each<Entry>(['Agent 2', 'Agent 3'])(
	'under %s, only the user can confirm, and sees what will run',
	async (entry) => {
		const chat = await chatWith(entry, { options: { confirmInChat: true } });
		const [order, other] = [stage.shop.addOrder(), stage.shop.addOrder()];
		const { output } = JSON.parse(await chat.ask(order, 7));
		expect(output).toContain(`issue_refund\norderId: "${order.id}"\namount: 7\n`);
		const [confirm] = /confirm \d{5}/.exec(output)!;
		const [shownAgain, cancel] = (await chat.ask(other)).match(/cancel \d{5}/g)!;
		expect(shownAgain).toBe(confirm.replace('confirm', 'cancel'));
		expect(JSON.stringify(stage.model.requests)).not.toContain(confirm);

		for (const text of [confirm, cancel]) stage.model.on(text, { text: confirm });
		await chat.say(confirm, 'someone else');
		expect([await chat.say(cancel), order.refunded]).toEqual([
			expect.stringContaining('Rejected'),
			0,
		]);
		expect(await chat.say(confirm)).toContain('Approved and done');
		await chat.say(confirm);
		expect([
			order.refunded,
			other.refunded,
			stage.mail.mails.some(({ text }) => text.includes(order.id)),
		]).toEqual([7, 0, false]);
	},
);

test.concurrent(
	"under MCP, an approved call runs with the client's next request, and no dead link is sent",
	async () => {
		const serve = (path) =>
			publishGuarded(stage, 'MCP', {
				guard: { ...ASK_FIRST, options: { inboxPath: path } },
				tools: [refundTool(stage)],
				notify: true,
			});
		const order = stage.shop.addOrder();
		await (await serve('mistyped')).send([[refund(order, 5)]]);
		expect(stage.mail.mails.filter(({ text }) => text.includes(order.id))).toEqual([]);

		const { send, mcp } = await serve(inboxPath);
		expect(codes(await send([[refund(order, 5)]]))).toEqual(['approval_pending']);
		await decide(await linkFor(stage, order.id), ['approve']);
		await (await mcp()).close();
		await waitFor('the refund', () => order.refunded === 5);
		expect([codes(await send([[refund(order, 5)]])), order.refunded]).toEqual([['duplicate'], 5]);
	},
);

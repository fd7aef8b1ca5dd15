import { randomUUID } from 'node:crypto';
import { node } from '../../../harness/n8n/workflow';
import { setStage, type Stage } from '../../../harness/stage';
import { startTelegram } from '../../../harness/standIns/chatServices';
import { sharedN8n } from '../../support/sharedN8n';
import { inTurn, json, startService, type Service } from '../anyService';
import { call, codes, guardedFlow, type Entry, type ToolCall, type Wiring } from '../guardedAgent';
import { postTool, whats } from './tools';

const n8n = sharedN8n();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const AGENTS = ['Agent 3', 'Agent 2'] as const;
const wish = (tool: string, what: unknown, more = {}) => call(tool, { what, ...more });

/** Has the model answer a prompt with these rounds of calls. Gives what it was told of them. */
function scripted(prompt: string, rounds: ToolCall[][]) {
	const heard: string[] = [];
	stage.model.on(prompt, ...rounds.map((toolCalls) => ({ toolCalls })), ({ toolResults }) => {
		heard.push(...codes(toolResults.map((text) => [JSON.parse(text)].flat()[0])));
		return { text: 'Noted.' };
	});
	return heard;
}

async function openChat(entry: Entry, wiring: Wiring) {
	const flow = guardedFlow(stage, entry, wiring);
	const [trigger, agent] = flow.nodes;
	Object.assign(trigger, node('Webhook', 'ai.chatTrigger', 1.3, { public: true }));
	agent.parameters.text = '={{ $json.chatInput }}';
	await n8n.publish(flow);
	const sessionId = randomUUID();
	async function send(chatInput: string, rounds: ToolCall[][]) {
		const heard = scripted(chatInput, rounds);
		const response = await fetch(`${n8n.url}/webhook/${trigger.webhookId}/chat`, {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({ action: 'sendMessage', sessionId, chatInput }),
		});
		const { output } = (await response.json()) as { output: string };
		return { heard, output, code: /confirm (\d{5})/.exec(output)?.[1] };
	}
	return {
		say: (...rounds: ToolCall[][]) => send(`Please ${randomUUID()}`, rounds),
		answer: (word: string, { code = 'none' }, ...rounds: ToolCall[][]) =>
			send(`${word} ${code}`, rounds),
	};
}

describe.each(AGENTS)('in a chat with %s', (entry) => {
	test.concurrent('a new wish runs, and an identical one is asked about', async () => {
		const [coffee, budget, book, cancel] = [0, 1, 2, 3].map(() => service.endpoint());
		const chat = await openChat(entry, {
			guard: { runOnceTools: 'coffee, budget, book' },
			tools: Object.entries({ coffee, budget, book, cancel }).map(([name, { url }]) =>
				postTool(name, url),
			),
		});
		await chat.say([wish('coffee', 'latte')]);
		const another = await chat.say([wish('coffee', 'latte')]);
		expect([another.heard, whats(coffee)]).toEqual([['approval_pending'], ['latte']]);
		const confirmed = await chat.answer('confirm', another, [wish('coffee', 'latte')]);
		expect([confirmed.heard, whats(coffee)]).toEqual([['duplicate'], ['latte', 'latte']]);

		for (const value of ['100', '200', '100']) await chat.say([wish('budget', value)]);
		for (const tool of ['book', 'cancel', 'book']) await chat.say([wish(tool, 'ten')]);
		expect([whats(budget), whats(book)]).toEqual([
			['100', '200', '100'],
			['ten', 'ten'],
		]);
	});

	test.concurrent('with nothing set, a twin is told so, and "try again" runs', async () => {
		const order = service.endpoint();
		const failures = [503, 500, 409].map((status) => json(status));
		const send = service.endpoint(inTurn(...failures, json(200, { ok: false }), json(200)));
		const chat = await openChat(entry, {
			tools: [postTool('order', order.url), postTool('send', send.url)],
		});
		const tea = wish('order', 'tea');
		expect((await chat.say([tea, tea], [tea])).heard).toEqual(['ran', 'repeated_call', 'ran']);
		expect(whats(order)).toEqual(['tea', 'tea']);

		const hello = wish('send', 'hello');
		const first = await chat.say([hello], [hello]);
		expect([first.heard, send.received.length]).toEqual([
			['outcome_unknown', 'outcome_unknown'],
			1,
		]);
		for (let tries = 0; tries < 3; tries++) await chat.say([hello]);
		expect([(await chat.say([hello])).heard, send.received.length]).toEqual([['ran'], 5]);
	});
});

test.concurrent(
	'an Ask-First call is asked about anew: another, after a 402, and after a cancel',
	async () => {
		const pay = service.endpoint(inTurn(json(200), json(402, { error: 'No funds' }), json(200)));
		const chat = await openChat('Agent 3', {
			guard: { askFirstTools: 'pay', options: { confirmInChat: true } },
			tools: [postTool('pay', pay.url, '', 'number')],
		});
		for (const count of [1, 2, 3]) {
			const asked = await chat.say([wish('pay', 3.5)]);
			expect([asked.heard, pay.received.length]).toEqual([['approval_pending'], count - 1]);
			await chat.answer('confirm', asked);
		}
		await chat.answer('cancel', await chat.say([wish('pay', 1500)]));
		await chat.answer('confirm', await chat.say([wish('pay', 150)]));
		expect(whats(pay)).toEqual([3.5, 3.5, 3.5, 150]);
	},
);

test.concurrent('a call that waits cannot be split under other references', async () => {
	const pay = service.endpoint();
	const input = {
		type: 'object',
		properties: { what: { type: 'number' }, ref: { type: 'string' } },
	};
	const tool = { input, rules: [{ askWhen: 'args.what > 1000' }], once: { key: 'args.ref' } };
	const chat = await openChat('Agent 3', {
		guard: {
			registrySource: 'text',
			registry: JSON.stringify({ tools: { pay: tool } }),
			options: { confirmInChat: true },
		},
		tools: [postTool('pay', pay.url, "ref: $fromAI('ref')", 'number')],
	});
	const part = (what: number, ref: string) => wish('pay', what, { ref });
	const { heard } = await chat.say([part(1500, 'a')], [part(750, 'b'), part(750, 'c')]);
	expect([heard, whats(pay)]).toEqual([Array(3).fill('approval_pending'), []]);
	await chat.say([part(20, 'd')]);
	expect(whats(pay)).toEqual([20]);
});

test.concurrent.each(AGENTS)(
	'a Telegram message that comes twice orders once, under %s',
	async (entry) => {
		const [order, telegram] = [service.endpoint(), await startTelegram()];
		const flow = guardedFlow(stage, entry, { tools: [postTool('order', order.url)] });
		const credentials = [await n8n.createCredential('telegramApi', telegram.credential)];
		const trigger = node(
			'Webhook',
			'telegramTrigger',
			1.2,
			{ updates: ['message'] },
			{ credentials },
		);
		Object.assign(flow.nodes[0], trigger);
		flow.nodes[1].parameters.text = '={{ $json.message.text }}';
		const saved = await n8n.publish(flow);
		const text = randomUUID();
		const heard: string[] = [];
		for (const [i, [id, what]] of [
			[1, 'tea'],
			[1, 'one tea'],
			[2, 'tea'],
		].entries()) {
			const told = scripted(text, [[wish('order', what)]]);
			await telegram.deliver({
				update_id: id,
				message: { from: { id: 7 }, chat: { id: 7 }, text },
			});
			await n8n.awaitExecutions(saved, i + 1);
			heard.push(...told);
		}
		await telegram.stop();
		expect([heard, whats(order)]).toEqual([
			['ran', 'duplicate', 'ran'],
			['tea', 'tea'],
		]);
	},
);

describe.each(AGENTS)('when the model fails after a write, %s', (entry) => {
	async function failing(times: number, settings = {}) {
		const send = service.endpoint();
		const flow = guardedFlow(stage, entry, { tools: [postTool('send', send.url)] });
		Object.assign(flow.nodes[1], settings);
		const saved = await n8n.publish(flow);
		const prompt = randomUUID();
		let [tries, failures] = [0, 0];
		stage.model.on(
			prompt,
			() => ({ toolCalls: [wish('send', `hello, try ${tries++}`)] }),
			() => {
				if (failures++ < times) throw new Error('Overloaded');
				return { toolCalls: [wish('send', 'goodbye')] };
			},
			{ text: 'Done' },
		);
		await n8n.call(saved, { prompt });
		const [execution] = await n8n.awaitExecutions(saved, 1);
		return { send, execution };
	}

	test.concurrent('sends once under Retry On Fail', async () => {
		const settings = { retryOnFail: true, maxTries: 3, waitBetweenTries: 0 };
		const { send, execution } = await failing(2, settings);
		expect([execution.status, whats(send)]).toEqual(['success', ['hello, try 0', 'goodbye']]);
	});

	test.concurrent("sends once under n8n's Retry", async () => {
		const { send, execution } = await failing(1);
		const retried = await n8n.retry(execution.id);
		expect([execution.status, retried.status]).toEqual(['error', 'success']);
		expect(whats(send)).toEqual(['hello, try 0', 'goodbye']);
	});
});

test.concurrent.each([...AGENTS, 'a loop'] as const)(
	'one customer’s 502 holds up no other, under %s',
	async (entry) => {
		const update = service.endpoint(inTurn(json(502), json(200)));
		const rows = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
		const loop = node('Loop', 'splitInBatches', 3);
		const flow = guardedFlow(stage, entry === 'a loop' ? 'Agent 2' : entry, {
			tools: [postTool('update', update.url, 'customer: $json.customer')],
			before: entry === 'a loop' ? [rows, [loop, 1]] : [rows],
		});
		const agent = flow.nodes.find(({ name }) => name === 'Agent')!;
		agent.parameters.text = '={{ $json.prompt }}';
		if (entry === 'a loop') flow.chain(agent, loop);
		const saved = await n8n.publish(flow);
		const prompt = randomUUID();
		const heard = scripted(prompt, [[wish('update', 'qualified')]]);
		const body = { rows: ['a', 'b', 'c'].map((customer) => ({ customer, prompt })) };
		await n8n.call(saved, body, { headers: { 'idempotency-key': prompt } });
		await n8n.awaitExecutions(saved, 1);
		expect([heard.sort(), update.received.length]).toEqual([['outcome_unknown', 'ran', 'ran'], 3]);
	},
);

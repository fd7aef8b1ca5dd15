import { randomUUID } from 'node:crypto';
import type { INodeParameters } from 'n8n-workflow';
import type { Browser } from 'playwright-core';
import { node } from '../../../harness/n8n/workflow';
import { decide, verdictFields } from '../../../harness/reviewForm';
import { setStage, type Stage } from '../../../harness/stage';
import { waitFor } from '../../../harness/waitFor';
import { launchBrowser } from '../../support/browser';
import { openChat } from '../../support/hostedChat';
import { sharedN8n } from '../../support/sharedN8n';
import { guardedFlow, linkFor, refund, shopTool } from '../guardedAgent';
import { pageText } from './office';
import { KINDS, useStores, type Kind } from './stores';

const n8n = sharedN8n();
const storeOf = useStores(n8n);
const MARKUP = '**x** _y_ [here](http://a.example) www.b.example <b>z</b> ``` ![](/c.png)';
let stage: Stage, browser: Browser;
beforeAll(async () => {
	[stage, browser] = await Promise.all([setStage(n8n), launchBrowser()]);
	stage.model.on('Any news?', { text: 'Let me see.' });
	for (const word of ['confirm ', 'cancel ']) stage.model.on(word, { text: 'Very well.' });
});
afterAll(() => Promise.all([stage.stop(), browser.close()]));

async function chatWith(
	guardOptions: object,
	chatOptions: INodeParameters = {},
	{ kind = 'embedded' as Kind, reason = "$fromAI('note')", notify = true, guard = {} } = {},
) {
	const { parameters, credential } = await storeOf(kind);
	const body = `{ orderId: $fromAI('orderId'), amount: $fromAI('amount', '', 'number'), reason: ${reason} }`;
	const asks = { askFirstTools: 'issue_refund', approvers: 'lead@example.com' };
	const flow = guardedFlow(stage, 'Agent 3', {
		guard: { ...asks, options: guardOptions, ...parameters, ...guard },
		credential,
		tools: [shopTool(stage, 'issue_refund', '/refunds', body)],
		notify,
	});
	const [trigger, agent] = flow.nodes;
	const hosted = { public: true, options: chatOptions };
	Object.assign(trigger, node('Webhook', 'ai.chatTrigger', 1.3, hosted));
	agent.parameters.text = '={{ $json.chatInput }}';
	if (chatOptions.loadPreviousSession)
		flow.attach(node('Memory', 'ai.memoryBufferWindow', 1.3), 'ai_memory', trigger);
	await n8n.publish(flow);
	const chat = await openChat(browser, `${n8n.url}/webhook/${trigger.webhookId}/chat`);
	function ask(order, note = 'Arrived broken', amount = 7) {
		const words = `Please refund ${order.id} (${randomUUID().slice(0, 4)}): ${note}`;
		const toolCalls = [refund(order, amount, { note })];
		stage.model.on(words, { toolCalls }, { text: 'I have passed that on.' });
		return chat.say(words);
	}
	const markup = () => chat.replies.locator('a, img, b, strong, em').count();
	return { ...chat, ask, markup };
}

const payments = ({ id }) => stage.shop.effects({ orderId: id }).map(({ amount }) => amount);
const untilDone = (link) =>
	waitFor('the outcome', async () => (await pageText(link)).includes('Approved and done'));

test.concurrent.each([
	['default', {}],
	['streaming', { responseMode: 'streaming', loadPreviousSession: 'memory' }],
])('the %s chat says that a call waits, and then what came of it', async (name, options) => {
	const chat = await chatWith({}, options);
	const [paid, refused, reloaded] = [0, 1, 2].map(() => stage.shop.addOrder());
	expect([await chat.ask(paid), payments(paid)]).toEqual([
		expect.stringContaining('needs approval'),
		[],
	]);
	const link = await linkFor(stage, paid.id);
	await decide(link, ['approve']);
	await untilDone(link);
	expect(await chat.say('Any news?')).toMatch(RegExp(`Approved and done.*${paid.id}`, 's'));

	await chat.ask(refused, MARKUP);
	const other = await linkFor(stage, refused.id);
	const id = verdictFields(await pageText(other))[0].split(':')[1];
	await decide(other, ['reject'], { [`reason:${id}`]: MARKUP });
	expect(await chat.say('Any news?')).toMatch(RegExp(`Rejected.*${refused.id}.*Reason: `, 's'));
	await chat.photograph(name);
	expect(await chat.markup()).toBe(0);

	await chat.ask(reloaded);
	await chat.reload();
	const last = await linkFor(stage, reloaded.id);
	await decide(last, ['approve']);
	await untilDone(last);
	const told = await chat.say('Any news?');
	await chat.photograph(`${name}-reloaded`);
	expect([paid, refused, reloaded].map(payments)).toEqual([[7], [], [7]]);
	// Without Load Previous Session, n8n's page starts a new session, which is a stranger's.
	expect(told.includes(reloaded.id)).toBe('loadPreviousSession' in options);
});

test.concurrent('Confirm in Chat shows the exact call, and its code runs it once', async () => {
	const chat = await chatWith({ confirmInChat: true });
	const [order, reloaded] = [stage.shop.addOrder(), stage.shop.addOrder()];
	const codeIn = (text) => /confirm \d{5}/.exec(text)![0];
	const shown = await chat.ask(order, MARKUP);
	await chat.photograph('confirm');
	expect(shown).toContain(`issue_refund\norderId: "${order.id}"\namount: 7\nnote: "**x** _y_`);
	expect([await chat.markup(), payments(order)]).toEqual([0, []]);
	expect(await chat.say(codeIn(shown))).toContain('Approved and done');
	await chat.say(codeIn(shown));
	await chat.photograph('confirmed');
	expect(payments(order)).toEqual([7]);

	await chat.ask(reloaded);
	await chat.reload();
	const again = await chat.ask(reloaded);
	await chat.photograph('confirm-again');
	expect(await chat.say(codeIn(again))).toContain('Approved and done');
	expect(payments(reloaded)).toEqual([7]);
});

test.concurrent.each(KINDS)(
	'on the %s store a plain yes confirms, an unclear answer is asked again, and a failed reply loses nothing',
	async (kind) => {
		const chat = await chatWith({ confirmInChat: true }, {}, { kind });
		const [order, unheard] = [stage.shop.addOrder(), stage.shop.addOrder()];
		stage.model.on('Yes!', { text: 'Very well.' });
		await chat.ask(order);
		expect([await chat.say('confirm 1234'), payments(order)]).toEqual([
			expect.stringMatching(RegExp(`only if you confirm.*${order.id}`, 's')),
			[],
		]);
		expect([await chat.say('Yes!'), payments(order)]).toEqual([
			expect.stringContaining('Approved and done'),
			[7],
		]);
		await chat.photograph('yes');

		// The model has no script for these words, and fails.
		const [code] = /\d{5}(?=" to run)/.exec((await chat.ask(unheard)).replace(/[“”]/g, '"'))!;
		expect([await chat.say(`YES ${code}`), payments(unheard)]).toEqual([
			expect.not.stringContaining('Approved'),
			[7],
		]);
		expect(await chat.say('Any news?')).toMatch(RegExp(`Approved and done.*${unheard.id}`, 's'));
		expect(await chat.say('Any news?')).not.toContain('Approved');
	},
);

/** What the model was last told about this order in the tools' descriptions. */
const toldToModel = ({ id }) =>
	stage.model.requests
		.map(({ body }) => JSON.stringify(body.tools ?? []))
		.filter((tools) => tools.includes(id));

describe.each(KINDS)('on the %s store', (kind) => {
	test.concurrent('several codes count at once, and each only for its own call', async () => {
		const chat = await chatWith({ confirmInChat: true }, {}, { kind });
		const orders = [1, 2, 3].map(() => stage.shop.addOrder());
		const codes: string[] = [];
		for (const order of orders)
			codes.push(RegExp(`${order.id}.*?confirm (\\d{5})`, 's').exec(await chat.ask(order))![1]);
		const told = await chat.say(`confirm ${codes[0]} and ${codes[2]}, cancel ${codes[1]}`);
		expect([orders.map(payments), told.match(/Approved and done|Rejected/g)!.sort()]).toEqual([
			[[7], [], [7]],
			['Approved and done', 'Approved and done', 'Rejected'],
		]);
	});

	test.concurrent('of two that wait, each outcome is told once, with its result', async () => {
		const chat = await chatWith({}, {}, { kind });
		const order = stage.shop.addOrder();
		expect(await chat.ask(order, 'For bob_lee@example.com', 30)).toContain('Write again later');
		const first = await linkFor(stage, order.id);
		await chat.ask(order, 'For bob_lee@example.com', 35);
		const second = await linkFor(stage, `${order.id}, Amount 35`);
		expect(await pageText(first)).toMatch(/A later request[^<]*also waits[^<]*Amount 35/);
		expect(await pageText(second)).toMatch(/An earlier request[^<]*also waits[^<]*Amount 30/);
		await decide(first, ['reject']);
		await decide(second, ['approve']);
		await untilDone(second);

		const [{ id }] = stage.shop.effects({ orderId: order.id });
		const told = await chat.say('Any news?');
		await chat.photograph(`two-${kind}`);
		expect(told).toMatch(RegExp(`Rejected.*30.*Approved and done.*35.*Result: .*${id}`, 's'));
		expect([told.includes('bob_lee@example.com'), await chat.markup()]).toEqual([true, 0]);
		expect(await chat.say('Any news?')).toBe('Let me see.');
		expect([toldToModel(order), payments(order)]).toEqual([[expect.stringContaining(id)], [35]]);
	});

	test.concurrent(
		'a rule says why it asks, and a confirmed tool reads the first message',
		async () => {
			const reason =
				"$fromAI('note') + '|' + $json.chatInput + '|' + $('Webhook').item.json.chatInput";
			const rule = { field: 'amount', value: '5', action: 'ask', message: 'That is over five.' };
			const guard = { askFirstTools: '', rules: { rule: [rule] } };
			const chat = await chatWith({ confirmInChat: true }, {}, { kind, reason, guard });
			const order = stage.shop.addOrder();
			const question = await chat.ask(order);
			expect(question).toContain('That is over five.');
			const told = await chat.say(/confirm \d{5}/.exec(question)![0]);
			const [effect] = stage.shop.effects({ orderId: order.id });
			expect(JSON.stringify(effect)).toMatch(/Arrived broken(\|Please refund [^|"]+){2}/);
			expect([told, ...toldToModel(order)]).toEqual(
				Array(2).fill(expect.stringContaining(effect.id)),
			);
		},
	);
});

test.concurrent(
	'with nobody to ask, only that call is stopped, and the model hears what to do',
	async () => {
		const chat = await chatWith({}, {}, { notify: false });
		const order = stage.shop.addOrder();
		expect([await chat.ask(order), payments(order)]).toEqual([
			expect.stringMatching(/passed that on.*Not done/s),
			[],
		]);
		const { toolResults } = stage.model.requests.findLast(({ prompt }) =>
			prompt.includes(order.id),
		)!;
		expect(toolResults).toEqual([expect.stringMatching(/to Notify.*Confirm in Chat/)]);
	},
);

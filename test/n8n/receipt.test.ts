import { randomUUID } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';
import { openChat } from '../support/hostedChat';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Service } from './anyService';
import { mailApprover } from './gates';
import { call, guardedFlow, linkFor, type Entry, type ToolCall } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage, service: Service, browser: Browser;
beforeAll(async () => {
	[stage, service, browser] = await Promise.all([setStage(n8n), startService(), launchBrowser()]);
});
afterAll(() => Promise.all([stage.stop(), service.stop(), browser.close()]));

const DONE = 'Done! Your appointment is cancelled.';
const NOT_DONE = `${DONE}\n\nNot done: Cancel Appointment.`;
const cancel = (slot: unknown) => call('Cancel_Appointment', { slot });
const ledger = () =>
	node('Receipt', 'guard.guardLedger', 1, { resource: 'receipt', operation: 'get' });

/** The service cancels any slot but 13. */
function clinic(name = 'Cancel Appointment') {
	const { url, received } = service.endpoint((response, request, count) =>
		json(request.body.slot === 13 ? 422 : 200)(response, request, count),
	);
	const jsonBody = "={{ { slot: $fromAI('slot', '', 'number') } }}";
	const parameters = { method: 'POST', url, sendBody: true, specifyBody: 'json', jsonBody };
	const slots = () => received.map(({ body }) => body.slot);
	return { tool: node(name, 'httpRequestTool', 4.3, parameters), slots };
}

function prompt(rounds: ToolCall[][], text = DONE) {
	const words = `Please cancel (${randomUUID().slice(0, 8)})`;
	stage.model.on(words, ...rounds.map((toolCalls) => ({ toolCalls })), { text });
	return words;
}

/** Each prompt is an item of the agent. */
async function ask(entry: Entry, guard: object, prompts: string[]) {
	const { tool, slots } = clinic();
	const before = [node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' })];
	const flow = guardedFlow(stage, entry, { guard, tools: [tool], before, notify: true });
	flow.chain(
		flow.nodes.find(({ name }) => name === 'Agent')!,
		ledger(),
	);
	const published = await n8n.publish(flow);
	await n8n.call(published, { rows: prompts.map((one) => ({ body: { prompt: one } })) });
	const [execution] = await n8n.awaitExecutions(published);
	expect(execution.error).toBeUndefined();
	const items = execution.ran('Receipt') ? execution.outputs('Receipt')[0] : [];
	return { execution, slots, items };
}

test.concurrent.each(['Agent 3', 'Agent 2'] as const)(
	'under %s each reply gets its own receipt, and a line only if it would mislead',
	async (entry) => {
		const { execution, items, slots } = await ask(entry, {}, [
			prompt([[cancel(1)]]),
			prompt([[cancel(13)]]),
			prompt([[cancel('two')], [cancel(2)]]),
			prompt([]),
			prompt([[cancel('three'), cancel(4)]]),
			prompt([[cancel('five')]], '{"cancelled": true}'),
		]);
		expect(slots().sort()).toEqual([1, 13, 2, 4]);
		expect(execution.outputs('Agent')[0]).toEqual(
			[
				DONE,
				NOT_DONE,
				DONE,
				DONE,
				`${DONE}\n\nOnly 1 of 2 went through: Cancel Appointment.`,
				'{"cancelled": true}',
			].map((output) => ({ output })),
		);
		expect(items.map(({ receipt }) => receipt)).toMatchObject([
			{ done: 1, notDone: 0, text: '', calls: [{ outcome: 'done', args: { slot: 1 } }] },
			{ done: 0, notDone: 1, calls: [{ code: 'tool_refused' }] },
			{ done: 1, notDone: 0, calls: [{ replaced: true }, { outcome: 'done' }] },
			{ done: 0, notDone: 0, waiting: 0, unknown: 0, calls: [] },
			{ done: 1, notDone: 1 },
			{ done: 0, text: 'Not done: Cancel Appointment.' },
		]);
	},
);

test.concurrent.each<[string, object, string]>([
	[
		'own words',
		{ options: { wording: { notDone: 'Nicht erledigt: {tools}' } } },
		`${DONE}\n\nNicht erledigt: Cancel Appointment`,
	],
	['the line turned off', { options: { replyLine: false } }, DONE],
	['Watch Only', { watch: true }, DONE],
])('with %s', async (_, guard, output) => {
	const { items } = await ask('Agent 3', guard, [prompt([[cancel(13)]])]);
	expect(items).toMatchObject([{ output, receipt: { notDone: 1 } }]);
});

test.concurrent(
	"a sub-agent's calls are on the receipt, which is empty if it was never asked",
	async () => {
		const task = prompt([[cancel(13)]]);
		const delegating = await ask('a sub-agent', {}, [prompt([[call('Helper', { task })]])]);
		expect(delegating.items).toMatchObject([{ output: NOT_DONE, receipt: { notDone: 1 } }]);
		const idle = await ask('a sub-agent', {}, [prompt([])]);
		expect(idle.items).toMatchObject([{ output: DONE, receipt: { done: 0, calls: [] } }]);
	},
);

test('in the editor a message is reworded by clicking, and Execute Step gets the receipt', async () => {
	const { tool, slots } = clinic();
	const flow = guardedFlow(stage, 'Agent 3', {
		guard: { options: { wording: {} } },
		tools: [tool],
	});
	const [trigger, agent] = flow.nodes;
	Object.assign(trigger, node('Webhook', 'manualTrigger', 1));
	agent.parameters.text = prompt([[cancel(13)]]);
	const editor = await Editor.open(
		browser,
		n8n,
		(await n8n.createWorkflow(flow.chain(agent, ledger()))).id,
	);
	await editor.fit();
	await editor.openPanel('Guard');
	await editor.page.getByPlaceholder('Reword a Message').click();
	await editor.page.getByRole('option', { name: 'Not Done', exact: true }).click();
	await editor.fill('options.wording.notDone', 'Pas fait : {tools}');
	await editor.closePanel();
	await n8n.awaitExecution(await editor.execute());
	await editor.part('canvas-node-status-success', editor.node('Receipt')).waitFor();

	await editor.openPanel('Receipt');
	const started = editor.page.waitForResponse(/\/rest\/workflows\/[^/]+\/run$/);
	await editor.press('Execute step');
	const step = await n8n.awaitExecution((await (await started).json()).data.executionId);
	const text = 'Pas fait : Cancel Appointment';
	expect([step.error, slots()]).toEqual([undefined, [13]]);
	expect(step.outputs('Receipt')[0]).toMatchObject([
		{ output: `${DONE}\n\n${text}`, receipt: { notDone: 1, text } },
	]);
});

const ASKS = { askFirstTools: 'Cancel Appointment', approvers: 'lead@example.com' };

test.concurrent('a receipt outlasts a pause, and says when a call still waits', async () => {
	const paused = await ask('Agent 3', ASKS, [prompt([[cancel('all'), cancel(770077)]])]);
	await decide(await linkFor(stage, '770077'), ['approve']);
	const ended = await n8n.awaitExecution(paused.execution.id, ['success', 'error']);
	expect(ended.outputs('Receipt')[0]).toMatchObject([{ receipt: { done: 1, notDone: 1 } }]);
	expect(paused.slots()).toEqual([770077]);

	const later = await ask('Agent 2', ASKS, [prompt([[cancel(5)]])]);
	expect([later.items, later.slots()]).toMatchObject([
		[{ output: expect.stringContaining('waits for approval'), receipt: { waiting: 1 } }],
		[],
	]);
});

test.concurrent('after Run Tool Call, an item has the receipt of all its calls', async () => {
	const [{ tool }, slow] = [clinic(), clinic('Close')];
	const run = node('Run', 'guard.runToolCall', 1, { ...ASKS, askFirstTools: 'Close' });
	const receipt = ledger();
	const split = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
	const flow = workflow('Receipts')
		.chain(webhook({ responseMode: 'onReceived' }), split, [run, 1], receipt)
		.chain(run, receipt)
		.attach(tool, 'ai_tool', run)
		.attach(slow.tool, 'ai_tool', run)
		.attach(mailApprover(stage.credentials.Mail), 'ai_tool', run, 2);
	const published = await n8n.publish(flow);
	const rows = [
		{ row: 'a', tool_calls: [cancel(1), cancel(13), call('Close', { slot: 880088 })] },
		{ row: 'b', output: 'Your table is booked' },
	];
	await n8n.call(published, { rows });
	const [{ id }] = await n8n.awaitExecutions(published);
	await decide(await linkFor(stage, '880088'), ['approve']);
	const ended = await n8n.awaitExecution(id, ['success', 'error']);
	const told = ended.outputs('Receipt')[0];
	expect(told.filter(({ row }) => row === 'a')).toMatchObject([
		{ receipt: { done: 1, notDone: 1, waiting: 1 } },
		{ receipt: { done: 1, notDone: 1, waiting: 1 } },
		{ receipt: { done: 2, notDone: 1, waiting: 0 } },
	]);
	expect(told.filter(({ row }) => row === 'b')).toMatchObject([
		{ receipt: { done: 0, calls: [] } },
	]);
});

test.concurrent(
	'an item that passed no guard gets an error, and not an empty receipt',
	async () => {
		const flow = await n8n.publish(
			workflow('No guard').chain(webhook({ responseMode: 'onReceived' }), ledger()),
		);
		await n8n.call(flow, {});
		expect(JSON.stringify((await n8n.awaitExecutions(flow))[0].error)).toContain('has no receipt');
	},
);

test.concurrent(
	'a call is confirmed in the builder’s words, and is on that message’s receipt',
	async () => {
		const { tool, slots } = clinic();
		const wording = {
			confirmIntro: 'Bitte bestätigen:',
			confirmHow: 'Antworte „{confirm}“.',
			approvedDone: "={{ 'Erledigt' }}: {call}",
		};
		const guard = { askFirstTools: ASKS.askFirstTools, options: { confirmInChat: true, wording } };
		const flow = guardedFlow(stage, 'Agent 3', { guard, tools: [tool] });
		const [trigger, agent] = flow.nodes;
		Object.assign(trigger, node('Webhook', 'ai.chatTrigger', 1.3, { public: true }));
		agent.parameters.text = '={{ $json.chatInput }}';
		const published = await n8n.publish(flow.chain(agent, ledger()));
		const chat = await openChat(browser, `${n8n.url}/webhook/${trigger.webhookId}/chat`);
		const asked = await chat.say(prompt([[cancel(7)]], 'Gern.'));
		expect(asked).toMatch(/^Gern\.\s+Bitte bestätigen:.*slot: 7\s+Antworte „confirm \d{5}“\.$/s);
		const [confirm] = /confirm \d{5}/.exec(asked)!;
		stage.model.on(confirm, { text: 'Gut.' });
		expect(await chat.say(confirm)).toMatch(/^Gut\.\s+Erledigt: Cancel appointment: Slot 7$/);
		await chat.photograph('own-words');
		const receipts = (await n8n.awaitExecutions(published, 2)).map(
			(one) => one.outputs('Receipt')[0][0].receipt,
		);
		expect([receipts, slots()]).toMatchObject([
			[
				{ done: 0, waiting: 1 },
				{ done: 1, waiting: 0 },
			],
			[7],
		]);
	},
);

test.concurrent.each([
	['Agent 3', 'lastNode'],
	['Agent 3', 'streaming'],
	['Agent 2', 'streaming'],
] as const)(
	'the hosted chat shows the line under %s, answering by %s',
	async (entry, responseMode) => {
		const flow = guardedFlow(stage, entry, { tools: [clinic().tool] });
		const [trigger, agent] = flow.nodes;
		Object.assign(
			trigger,
			node('Webhook', 'ai.chatTrigger', 1.3, { public: true, options: { responseMode } }),
		);
		agent.parameters.text = '={{ $json.chatInput }}';
		await n8n.publish(flow);
		const chat = await openChat(browser, `${n8n.url}/webhook/${trigger.webhookId}/chat`);
		const shown = await chat.say(prompt([[cancel(13)]]));
		expect(shown.replace(/\n+/g, '\n\n')).toBe(NOT_DONE);
		expect(await chat.say(prompt([[cancel(1)]]))).toBe(DONE);
		await chat.photograph(`receipt-${entry.at(-1)}-${responseMode}`);
	},
);

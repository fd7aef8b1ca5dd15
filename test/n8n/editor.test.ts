import { NodeHelpers, type INodeTypeDescription } from 'n8n-workflow';
import type { Browser } from 'playwright-core';
import { node, workflow } from '../../harness/n8n/workflow';
import { startModel } from '../../harness/standIns/scriptedModel';
import { startShop, type Shop } from '../../harness/standIns/shop/startShop';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';
import { isOurs, nodeTypes } from '../support/nodeTypes';
import { sharedN8n } from '../support/sharedN8n';
import { startService } from './anyService';

// Hundreds of clicks, on a machine that other tests keep busy.
jest.setTimeout(900_000);

const n8n = sharedN8n();
const ADD = 'Add to workflow';
let browser: Browser, shop: Shop;
beforeAll(async () => {
	[browser, shop] = await Promise.all([launchBrowser(), startShop()]);
});
afterAll(() => Promise.all([browser.close(), shop.stop()]));

async function addRefundTool(editor: Editor) {
	const tool = 'tools.tool[0]';
	await editor.press('Add Tool');
	await editor.fill(`${tool}.name`, 'issue_refund');
	await editor.choose(`${tool}.ask`, 'Only When a Rule Says So');
	await editor.fill(`${tool}.onceKey`, 'orderId');
	await editor.press('Add Argument');
	await editor.fill(`${tool}.arguments.argument[0].name`, 'orderId');
	await editor.press('Add Argument');
	await editor.fill(`${tool}.arguments.argument[1].name`, 'amount');
	await editor.choose(`${tool}.arguments.argument[1].type`, 'Amount of Money');
}

async function addShopRequest(editor: Editor) {
	await editor.pick('http request', 'HTTP Request');
	await editor.choose('method', 'POST');
	await editor.fill('url', `${shop.url}/refunds`);
	await editor.toggle('sendHeaders');
	await editor.fill('headerParameters.parameters[0].name', 'Authorization');
	await editor.fill('headerParameters.parameters[0].value', `Bearer ${shop.keys.refund}`);
	await editor.toggle('sendBody');
	await editor.choose('specifyBody', 'Using JSON');
	await editor.fill('jsonBody', '={{ $json.toolCall.args }}');
	await editor.field('jsonBody').getByText(/^\{\{/).first().waitFor();
	await editor.closePanel();
}

test('from an empty canvas and with forms only, bad calls are refused and a good one runs once', async () => {
	const newOrder = () => shop.addOrder({ tenant: 'default' }).id;
	const orders = [25, 'lots', 900].map((amount) => ({ orderId: newOrder(), amount }));
	const output = orders.map((args) => ({ tool: 'issue_refund', arguments: args }));
	// The editor would pick this for any node that showed a slot for it.
	await n8n.createCredential('toolGuardApi', { registrySource: 'none', store: 'embedded' });
	const editor = await Editor.open(browser, n8n);

	await editor.part('canvas-plus-button').first().click();
	await editor.pick('manual', 'Manual Trigger');
	await editor.part('canvas-handle-plus').click();
	await editor.pick('edit fields', 'Edit Fields (Set)');
	await editor.choose('mode', 'JSON');
	await editor.fill('jsonOutput', JSON.stringify({ output }));
	await editor.closePanel();

	await editor.plus('Edit Fields');
	await editor.pick('validate', 'Validate Tool Call', 'Validate a tool call');
	await addRefundTool(editor);
	await editor.choose('callerSource', 'Whoever Started the Run');
	await editor.closePanel();

	await editor.plus('Validate Tool Call', 'outputs/main/1');
	await editor.pick('guardrail', 'Policy Check', ADD);
	await editor.toggle('more');
	await editor.choose('forTools', 'issue_refund');
	await editor.part('ndv').getByText('Facts', { exact: true }).click();
	await editor.fill('tenantMatches', 'caller.tenant');
	await editor.toggle('more');
	await editor.press('Add Rule');
	await editor.choose('rules.rule[0].argument', 'amount');
	await editor.fill('rules.rule[0].value', '500');
	await editor.closePanel();

	await editor.plus('Policy Check', 'outputs/main/1');
	await editor.pick('approval', 'Approval Gate', ADD);
	await editor.closePanel();
	await editor.plus('Approval Gate', 'outputs/main/1');
	await editor.pick('idempotent', 'Idempotent Execute', ADD);
	await editor.closePanel();
	await editor.plus('Idempotent Execute', 'outputs/main/1');
	await addShopRequest(editor);
	await editor.plus('HTTP Request');
	await editor.pick('verify', 'Verify Result', ADD);
	await editor.closePanel();

	const first = await n8n.awaitExecution(await editor.execute());
	expect(first.error).toBeUndefined();
	expect(first.outputs('Policy Check')[0]).toMatchObject([{ refusal: { code: 'rule_denied' } }]);
	expect(first.outputs('Verify Result')[1]).toMatchObject([{ result: orders[0] }]);
	await editor.part('canvas-node-status-success', editor.node('Verify Result')).waitFor();
	const second = await n8n.awaitExecution(await editor.execute());
	expect(second.outputs('Idempotent Execute')[2]).toMatchObject([{ duplicate: true }]);
	expect(orders.map(({ orderId }) => shop.effects({ orderId }).length)).toEqual([1, 0, 0]);

	await editor.openPanel('Validate Tool Call');
	const shown = editor.part('output-panel');
	await shown
		.getByText(/^Refused/)
		.first()
		.click();
	await shown.getByText('invalid_arguments').first().waitFor();
	const saved = await n8n.rest('GET', `/workflows/${first.workflowId}`);
	expect(JSON.stringify(saved)).not.toContain('toolGuardApi');
	expect(JSON.stringify(saved)).toContain('"forTools":["issue_refund"]');
	expect(JSON.stringify(saved)).toContain('"tenantMatches":"caller.tenant"');
	await editor.page.close();
});

test('with Run Tool Call, a bad call is refused and a good one runs once, in at most 25 clicks', async () => {
	const service = await startService();
	const { url, received } = service.endpoint();
	const output = [25, 'lots'].map((amount) => ({ tool: 'HTTP Request', arguments: { amount } }));
	const editor = await Editor.open(browser, n8n);
	let clicks = 0;
	await editor.page.exposeFunction('countClick', () => clicks++);
	await editor.page.evaluate('addEventListener("pointerdown", () => countClick(), true)');
	/** As a user does, and unlike `fill`, it clicks into the field first. */
	async function type(path: string, text: string) {
		await editor.field(path).getByRole('textbox').click();
		await editor.fill(path, text);
	}
	try {
		await editor.part('canvas-plus-button').first().click();
		await editor.pick('manual', 'Manual Trigger');
		await editor.part('canvas-handle-plus').click();
		await editor.pick('edit fields', 'Edit Fields (Set)');
		await editor.choose('mode', 'JSON');
		await type('jsonOutput', JSON.stringify({ output }));
		await editor.closePanel();

		await editor.part('canvas-handle-plus').click();
		await editor.pick('run tool call', 'Run Tool Call', ADD);
		await editor.closePanel();
		await editor.plus('Run Tool Call', 'inputs/ai_tool/0');
		await editor.part('node-creator').getByText('HTTP Request Tool', { exact: true }).click();
		await editor.choose('method', 'POST');
		await editor.field('url').getByRole('textbox').click();
		await editor.page.keyboard.type('=');
		await editor
			.field('url')
			.locator('.cm-content')
			.fill(`${url}/{{ $fromAI('amount', '', 'number') }}`);
		// The editor takes the expression in a moment later.
		await editor.page.waitForTimeout(1000);
		await editor.closePanel();

		const first = await n8n.awaitExecution(await editor.execute());
		expect(first.outputs('Run Tool Call')).toMatchObject([
			[{ refusal: { code: 'invalid_arguments' } }],
			[{ duplicate: false }],
		]);
		await editor.part('canvas-node-status-success', editor.node('Run Tool Call')).waitFor();
		const second = await n8n.awaitExecution(await editor.execute());
		expect(second.outputs('Run Tool Call')[1]).toMatchObject([{ duplicate: true }]);
		expect(received.map(({ path }) => path)).toEqual(['25']);
		expect(clicks).toBeGreaterThan(10);
		expect(clicks).toBeLessThanOrEqual(25);

		await editor.openPanel('Run Tool Call');
		await editor.field('registrySource').waitFor();
		await editor.toggle('more');
		await editor.field('callerSource').waitFor();
	} finally {
		await Promise.all([editor.page.close(), service.stop()]);
	}
});

test('a new node shows few fields, and a saved one those that it uses', async () => {
	const ours = (await nodeTypes(n8n)).filter(isOurs);
	function shown(type: INodeTypeDescription, saved = {}) {
		const values = NodeHelpers.getNodeParameters(type.properties, saved, true, false, null, type)!;
		return type.properties
			.filter((field) => !/hidden|notice|ollection/.test(field.type))
			.filter((field) => NodeHelpers.displayParameter(values, field, null, type))
			.map(({ name }) => `${name}=${values[name]}`);
	}
	const over = ours.flatMap((type) =>
		shown(type).length > 6 ? [[type.displayName, shown(type).length]] : [],
	);
	expect(over).toEqual([]);
	const policyCheck = ours.find(({ name }) => name.endsWith('.policyCheck'))!;
	expect(shown(policyCheck)).toEqual(['more=false', 'store=embedded']);
	expect(
		shown(policyCheck, { forTools: ['pay'], requiredScopes: 'a', tenantMatches: 'facts.b' }),
	).toEqual([
		'more=false',
		'forTools=pay',
		'requiredScopes=a',
		'tenantMatches=facts.b',
		'store=embedded',
	]);
	const guardTools = ours.find(({ name }) => name.endsWith('.guardTools'))!;
	expect(shown(guardTools, { runOnceTools: 'Pay', store: 'credential' })).toEqual(
		expect.arrayContaining(['runOnceTools=Pay', 'store=credential']),
	);
	expect(shown(guardTools, { registrySource: 'credential' })).toContain('store=credential');
});

test('Guard Tools is found, and wired between an agent and its tool', async () => {
	const model = await startModel();
	const sum = (input) => ({ name: 'Calculator', arguments: { input } });
	model.on('add up', { toolCalls: [sum('20+22'), sum(7)] }, ({ toolResults }) => ({
		text: toolResults.join('\n'),
	}));
	try {
		const agent = node('Agent', 'ai.agent', 3.1, { promptType: 'define', text: 'add up' });
		const chat = node(
			'Model',
			'ai.lmChatOpenAi',
			1.3,
			{ model: { __rl: true, mode: 'id', value: 'scripted' }, responsesApiEnabled: false },
			{ credentials: [await n8n.createCredential('openAiApi', model.credential)] },
		);
		const flow = workflow('Agent')
			.chain(node('Start', 'manualTrigger', 1), agent)
			.attach(chat, 'ai_languageModel', agent);
		chat.position = [0, 240];
		const editor = await Editor.open(browser, n8n, (await n8n.createWorkflow(flow)).id);

		await editor.plus('Agent', 'inputs/ai_tool/0');
		await editor.pick('guardrail', 'Guard Tools');
		await editor.closePanel();
		await editor.plus('Guard Tools', 'inputs/ai_tool/0');
		await editor.pick('calculator', 'Calculator');
		await editor.closePanel();

		const run = await n8n.awaitExecution(await editor.execute());
		const [good, bad] = String(run.outputs('Agent')[0][0].output).split('\n');
		expect(good).toContain('42');
		expect(bad).toContain('invalid_arguments');
		await editor.page.close();
	} finally {
		await model.stop();
	}
});

test('no node shows a slot for the credential until Store asks for one', async () => {
	const ours = (await nodeTypes(n8n)).filter(isOurs);
	expect(ours).toHaveLength(11);
	for (const { name, credentials, properties } of ours) {
		const store = properties.find((property) => property.name === 'store')?.default;
		const slots = credentials!.filter((slot) => slot.name === 'toolGuardApi');
		expect({ name, store, credentials: slots }).toMatchObject({
			name,
			store: 'embedded',
			credentials: [{ displayOptions: { show: { store: ['credential'] } } }],
		});
	}
});

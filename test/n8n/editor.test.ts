import { randomUUID } from 'node:crypto';
import type { Browser } from 'playwright-core';
import { node, workflow } from '../../harness/n8n/workflow';
import { decide } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { startPostgres } from '../../harness/services/postgres';
import type { Shop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import { nameInWords } from '../../pages/names';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';
import { sharedN8n } from '../support/sharedN8n';
import { startService, type Service } from './anyService';
import { buttonTool } from './buttonTool';
import { Client } from 'pg';

// Hundreds of clicks, on a machine that other tests keep busy.
jest.setTimeout(900_000);

const n8n = sharedN8n();
const ADD = 'Add to workflow';
let browser: Browser, stage: Stage, shop: Shop, service: Service;
beforeAll(async () => {
	[browser, stage, service] = await Promise.all([launchBrowser(), setStage(n8n), startService()]);
	({ shop } = stage);
});
afterAll(() => Promise.all([browser.close(), stage.stop(), service.stop()]));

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
}

test('the five gates are built with Execute Step, and the good call is sent once', async () => {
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
	await editor.step();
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
	await editor.step();
	await editor.closePanel();

	await editor.plus('Policy Check', 'outputs/main/1');
	await editor.pick('approval', 'Approval Gate', ADD);
	await editor.step();
	await editor.closePanel();
	await editor.plus('Approval Gate', 'outputs/main/1');
	await editor.pick('idempotent', 'Idempotent Execute', ADD);
	await editor.step();
	await editor.closePanel();
	await editor.plus('Idempotent Execute', 'outputs/main/1');
	await addShopRequest(editor);
	await editor.part('ndv-input-panel').getByText(orders[0].orderId).first().waitFor();
	await n8n.awaitExecution(await editor.step());
	await editor.closePanel();
	await editor.plus('HTTP Request');
	await editor.pick('verify', 'Verify Result', ADD);
	const first = await n8n.awaitExecution(await editor.step());
	await editor.closePanel();
	expect(first.error).toBeUndefined();
	expect(first.outputs('Policy Check')[0]).toMatchObject([{ refusal: { code: 'rule_denied' } }]);
	expect(first.outputs('Verify Result')[1]).toMatchObject([{ result: orders[0] }]);
	await editor.part('canvas-node-status-success', editor.node('Verify Result')).waitFor();
	await editor.openPanel('HTTP Request');
	const again = await n8n.awaitExecution(await editor.step());
	await editor.closePanel();
	expect(again.error).toContain('is not sent twice');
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

test('a booking tool with a rule and a limit takes at most 45 clicks', async () => {
	const { url, received } = service.endpoint();
	const editor = await Editor.open(browser, n8n);
	const clicks = await editor.countClicks();
	await editor.part('canvas-plus-button').first().click();
	await editor.pick('webhook', 'Webhook');
	await editor.choose('httpMethod', 'POST');
	const path = await editor.field('path').getByRole('textbox').inputValue();
	await editor.closePanel();

	await editor.part('canvas-handle-plus').click();
	await editor.pick('run tool call', 'Run Tool Call', ADD);
	await editor.press('Add Rule');
	await editor.type('rules.rule[0].field', 'start');
	await editor.choose('rules.rule[0].comparison', 'Is Outside the Hours');
	await editor.type('rules.rule[0].hours', 'Mon-Fri 9:00-17:00');
	await editor.press('Add Limit');
	await editor.choose('limits.limit[0].measure', 'Sum of a Field');
	await editor.type('limits.limit[0].field', 'guests');
	await editor.type('limits.limit[0].max', '10');
	await editor.choose('limits.limit[0].per', 'Everyone Together');
	await editor.closePanel();

	await editor.plus('Run Tool Call', 'inputs/ai_tool/0');
	await editor.part('node-creator').getByText('HTTP Request Tool', { exact: true }).click();
	await editor.rename('Book Table');
	await editor.choose('method', 'POST');
	await editor.type('url', url);
	await editor.toggle('sendBody');
	for (const [row, name] of ['start', 'guests'].entries()) {
		if (row > 0) await editor.press(/Add (Body Field|Parameter)/);
		await editor.type(`bodyParameters.parameters[${row}].name`, name);
		await editor.leaveToModel(`bodyParameters.parameters[${row}].value`);
	}
	await editor.closePanel();
	await editor.part('execute-workflow-button').click();

	const bookings = [
		{ start: '2030-06-03 12:00', guests: 6 },
		{ start: '2030-06-02 12:00', guests: 2 },
		{ start: '2030-06-04 12:00', guests: 5 },
	];
	const body = JSON.stringify(bookings.map((args) => ({ tool: 'book_table', arguments: args })));
	const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
	await waitFor(
		'the test to listen',
		async () => (await fetch(`${n8n.url}/webhook-test/${path}`, request)).ok,
	);
	const [run] = await n8n.awaitExecutions({ id: editor.workflowId() });
	expect(run.outputs('Run Tool Call')[0]).toMatchObject([
		{ refusal: { code: 'rule_denied' } },
		{ refusal: { code: 'limit_exceeded' } },
	]);
	expect(received.map(({ body }) => body)).toEqual([bookings[0]]);
	expect(clicks()).toBeGreaterThan(20);
	expect(clicks()).toBeLessThanOrEqual(45);
	await editor.page.close();
});

test('an existing agent is guarded, and its Ask-First tool asks, also after a rename', async () => {
	const { url, received } = service.endpoint();
	const [prompt, approver] = [`Refund 25 ${randomUUID()}`, `${randomUUID()}@example.com`];
	await n8n.createCredential('smtp', stage.mail.credential, approver);
	const agent = node('Agent', 'ai.agent', 3.1, { promptType: 'define', text: prompt });
	const model = {
		model: { __rl: true, mode: 'id', value: 'scripted' },
		responsesApiEnabled: false,
	};
	const chat = node('Model', 'ai.lmChatOpenAi', 1.3, model, {
		credentials: [stage.credentials.Model],
	});
	const tool = buttonTool('Refund', url, 'amount');
	const flow = workflow('Agent')
		.chain(node('Start', 'manualTrigger', 1), agent)
		.attach(chat, 'ai_languageModel', agent)
		.attach(tool, 'ai_tool', agent);
	[chat.position, tool.position] = [
		[0, 240],
		[0, 560],
	];
	const editor = await Editor.open(browser, n8n, (await n8n.createWorkflow(flow)).id);

	await editor.plus('Agent', 'inputs/ai_tool/0');
	await editor.pick('guardrail', 'Guard Tools');
	await editor.type('askFirstTools', 'Refund');
	await editor.type('approvers', approver);
	await editor.closePanel();
	await editor.deleteWire('Refund', 'Agent');
	await editor.wire(
		editor.handle('Refund', 'outputs/ai_tool/0'),
		editor.handle('Guard Tools', 'inputs/ai_tool/0'),
	);
	await editor.plus('Guard Tools', 'inputs/ai_tool/2');
	await editor.pick('send email', 'Send Email Tool');
	await editor.pickCredential(approver);
	await editor.type('fromEmail', 'guard@example.com');
	await editor.leaveToModel('toEmail');
	await editor.closePanel();

	/** Runs the agent, sees that nothing is sent, and answers the mail. */
	async function asksFirst(name: string, amount: string, verdict: string) {
		stage.model.on(
			prompt,
			{ toolCalls: [{ name, arguments: { parameters0_Value: amount } }] },
			{ text: 'Done' },
		);
		const before = received.length;
		const id = await editor.execute();
		expect(await n8n.awaitExecution(id)).toMatchObject({ error: undefined, status: 'waiting' });
		const { html } = await stage.mail.awaitMail(
			({ to, subject }) => to.includes(approver) && subject.includes(nameInWords(name)),
		);
		expect(received).toHaveLength(before);
		const mail = await browser.newPage();
		await mail.setContent(html);
		const link = await mail.getByRole('link').first().getAttribute('href');
		await mail.close();
		expect((await decide(link!, [verdict])).status).toBe(200);
		await waitFor('the run to end', async () => (await n8n.execution(id)).status === 'success');
	}
	await asksFirst('Refund', '25', 'approve');

	await editor.part('execute-workflow-button').and(editor.page.locator(':enabled')).waitFor();
	await editor.openPanel('Refund');
	await editor.rename('Payback');
	await editor.closePanel();
	await asksFirst('Payback', '2', 'reject');
	expect(received.map(({ body }) => body)).toEqual([{ amount: '25' }]);
	await editor.page.close();
});

test('a PostgreSQL store is chosen, and no switch deletes what was typed', async () => {
	const postgres = await startPostgres();
	const { url, received } = service.endpoint();
	const run = node('Run', 'guard.runToolCall', 1, { runOnceTools: 'Pay' });
	const answer = node('Answer', 'set', 3.4, { mode: 'raw', jsonOutput: '{ "amount": 25 }' });
	const flow = workflow('Store')
		.chain(node('Start', 'manualTrigger', 1), answer, run)
		.attach(buttonTool('Pay', url, 'amount'), 'ai_tool', run);
	const { id } = await n8n.createWorkflow(flow);
	const editor = await Editor.open(browser, n8n, id);
	const client = new Client({ ...postgres, ssl: false });
	try {
		await editor.openPanel('Run');
		await editor.toggle('more');
		await editor.choose('registrySource', 'Fields');
		await editor.press('Add Tool');
		await editor.fill('tools.tool[0].name', 'kept_tool');
		await editor.choose('registrySource', 'Their Own Schemas');
		await editor.part('ndv').getByText('entered under Tools is kept').waitFor();
		await editor.toggle('more');

		await editor.choose('store', 'From Credential');
		await editor.newCredential();
		const form = editor.page.getByRole('dialog').last();
		const field = (name: string) => editor.part(`parameter-input-${name}`, form);
		for (const [name, option] of [
			['store', 'PostgreSQL'],
			['registrySource', 'None'],
			['tls', 'Off'],
		]) {
			await field(name).click();
			await editor.page.getByRole('option', { name: option }).first().click();
		}
		const { host, port, database, user, password } = postgres;
		for (const [name, value] of Object.entries({
			host,
			port,
			database,
			user,
			password,
			secret: randomUUID(),
		}))
			await field(name).locator('input').fill(String(value));
		await editor.part('credential-save-button').click();
		await editor.closeCredential();
		await editor.closePanel();

		expect((await n8n.awaitExecution(await editor.execute())).error).toBeUndefined();
		expect(received.map(({ body }) => body)).toEqual([{ amount: 25 }]);
		await client.connect();
		const { rows } = await client.query(
			"SELECT 1 FROM tool_guard.records WHERE state = 'succeeded'",
		);
		expect(rows).toHaveLength(1);
		const saved = JSON.stringify(await n8n.rest('GET', `/workflows/${id}`));
		expect(saved).toMatch(/"runOnceTools":"Pay"/);
		expect(saved).toContain('kept_tool');
	} finally {
		await Promise.all([editor.page.close(), client.end()]);
		await postgres.stop();
	}
});

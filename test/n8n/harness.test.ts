import { verify } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../../core/base/json';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { jwtCredential, signJwt } from '../../harness/standIns/jwt';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { startModel, type ScriptedModel } from '../../harness/standIns/scriptedModel';
import { startShop, type Shop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import { launchBrowser, openEditor } from '../support/browser';
import { sharedN8n } from '../support/sharedN8n';

const n8n = sharedN8n();
let shop: Shop, sink: MailSink, model: ScriptedModel;
beforeAll(async () => {
	[shop, sink, model] = await Promise.all([startShop(), startMailSink(), startModel()]);
});
afterAll(() => Promise.all([shop.stop(), sink.stop(), model.stop()]));

const start = () => node('Start', 'manualTrigger', 1);

async function chatModel() {
	const credentials = [await n8n.createCredential('openAiApi', model.credential)];
	const parameters = {
		model: { __rl: true, mode: 'id', value: 'scripted' },
		responsesApiEnabled: false,
	};
	return node('Model', 'ai.lmChatOpenAi', 1.3, parameters, { credentials });
}

async function refund(access: 'read' | 'refund', jsonBody: string, url = shop.url) {
	const credentials = [await n8n.createCredential('httpHeaderAuth', shop.credential(access))];
	const auth = { authentication: 'genericCredentialType', genericAuthType: 'httpHeaderAuth' };
	const request = {
		method: 'POST',
		url: `${url}/refunds`,
		sendBody: true,
		specifyBody: 'json',
		jsonBody,
	};
	return node('Refund', 'httpRequest', 4.3, { ...auth, ...request }, { credentials });
}

test('an imported template takes a signed request through the model to the shop', async () => {
	const { id: orderId } = shop.addOrder();
	model.on('broken mug', { output: { orderId, amount: 12.5 } });
	const jwt = await n8n.createCredential('jwtAuth', jwtCredential('secret'));
	const chain = node('AI', 'ai.chainLlm', 1.9, {
		promptType: 'define',
		text: '={{ $json.body.message }}',
		hasOutputParser: true,
	});
	const parser = node('Parser', 'ai.outputParserStructured', 1.3, {
		jsonSchemaExample: '{"orderId":"","amount":1}',
	});
	const template = workflow('Refund')
		.chain(
			webhook({ authentication: 'jwtAuth' }, { credentials: [jwt] }),
			chain,
			await refund('refund', '={{ $json.output }}', 'https://shop.example'),
		)
		.attach(await chatModel(), 'ai_languageModel', chain)
		.attach(parser, 'ai_outputParser', chain);
	const file = join(n8n.folder, 'template.json');
	writeFileSync(file, JSON.stringify(template));
	const flow = await n8n.importTemplate(file, {
		replace: { 'https://shop.example': shop.url },
		credentials: {
			jwtAuth: jwt,
			openAiApi: await n8n.createCredential('openAiApi', model.credential),
			httpHeaderAuth: await n8n.createCredential('httpHeaderAuth', shop.credential('refund')),
		},
	});

	const send = (secret: string) =>
		n8n.call(flow, { message: 'A broken mug' }, { token: signJwt({}, secret) });
	expect((await send('wrong')).status).toBe(403);
	expect((await send('secret')).body).toMatchObject({ orderId, amount: 12.5 });
	expect(shop.effects({ orderId })).toMatchObject([{ kind: 'refund', amount: 12.5 }]);
	const [execution] = await n8n.awaitExecutions(flow);
	expect(execution.outputs('AI')).toEqual([[{ output: { orderId, amount: 12.5 } }]]);
});

test('with no guard, retrying a refund that committed and then failed pays twice', async () => {
	const order = shop.addOrder();
	const body = JSON.stringify({ orderId: order.id, amount: 5 });
	await n8n.run(workflow('Wrong key').chain(start(), await refund('read', body)));
	expect(order.refunded).toBe(0);

	shop.faults.next(order.id, 'commitThenDrop');
	const failed = await n8n.run(workflow('Retry').chain(start(), await refund('refund', body)));
	expect([failed.status, order.refunded]).toEqual(['error', 5]);
	expect([(await n8n.retry(failed.id)).status, order.refunded]).toEqual(['success', 10]);
});

test('the model drives an agent through parallel and later tool calls', async () => {
	const sum = (input: string) => ({ name: 'Calculator', arguments: { input } });
	model.on(
		'add up',
		{ toolCalls: [sum('1+1'), sum('2+2')] },
		{ toolCalls: [sum('3+3')] },
		({ toolResults }) => ({ text: toolResults.join() }),
	);
	const agent = node('Agent', 'ai.agent', 3.1, { promptType: 'define', text: 'add up' });
	const flow = workflow('Agent')
		.chain(webhook({ responseMode: 'streaming' }), agent)
		.attach(await chatModel(), 'ai_languageModel', agent)
		.attach(node('Calculator', 'ai.toolCalculator', 1), 'ai_tool', agent);
	const published = await n8n.publish(flow);
	await fetch(n8n.webhookUrl(published), { method: 'POST' }).then((response) => response.text());
	const [execution] = await n8n.awaitExecutions(published);
	expect(execution.outputs('Agent')[0][0].output).toMatch(/2.*4.*6/);
	expect(model.requests.at(-1)).toMatchObject({ turn: 2, body: { stream: true } });
});

test.each([
	['n8n', () => `${n8n.url}/healthz`],
	['the shop', () => shop.url],
])('%s sets no idle time-out, which could reset a request after a stall', async (_, url) => {
	const { headers } = await fetch(url());
	expect([headers.get('connection'), headers.get('keep-alive')]).toEqual(['keep-alive', null]);
});

test('the mail sink decodes what Send Email delivers', async () => {
	const text = `Größe ${'a=b '.repeat(40)}\n.end`;
	const content = {
		subject: `Rückerstattung über 600 € ${'ü'.repeat(40)}`,
		text,
		html: '<p>退款退款退款</p>',
	};
	const addresses = { fromEmail: 'guard@example.com', toEmail: 'approver@example.com' };
	const credentials = [await n8n.createCredential('smtp', sink.credential)];
	const send = node(
		'Mail',
		'emailSend',
		2.1,
		{ ...addresses, ...content, emailFormat: 'both', options: { appendAttribution: false } },
		{ credentials },
	);
	expect((await n8n.run(workflow('Mail').chain(start(), send))).error).toBeUndefined();
	expect(await sink.awaitMail()).toEqual({
		to: ['approver@example.com'],
		attachments: [],
		...content,
	});
	expect(await n8n.testCredential('smtp', sink.credential)).toMatchObject({ status: 'OK' });
});

test('the sandbox reads one tenant, refuses writes and signs its answer', async () => {
	shop.addOrder({ tenant: 'sandboxed', total: 7 });
	const ask = (sql: string) =>
		fetch(`${shop.url}/sandbox?tenant=sandboxed`, {
			method: 'POST',
			headers: { authorization: `Bearer ${shop.keys.read}` },
			body: JSON.stringify({ sql }),
		});
	expect((await ask('WITH x AS (SELECT 1) DELETE FROM orders')).status).toBe(422);
	const { output, attestation } = JSON.parse(await (await ask('SELECT total FROM orders')).text());
	const [header, claims, signature] = attestation.split('.');
	expect(output).toEqual({ rows: [{ total: 7 }] });
	expect(JSON.parse(Buffer.from(claims, 'base64url').toString()).output_hash).toBe(
		fingerprint(output),
	);
	expect(
		verify(
			null,
			Buffer.from(`${header}.${claims}`),
			shop.sandboxPublicKey,
			Buffer.from(signature, 'base64url'),
		),
	).toBe(true);
});

test('the editor opens signed in', async () => {
	const { id } = await n8n.createWorkflow(workflow('Editor').chain(start()));
	const browser = await launchBrowser();
	try {
		const page = await openEditor(browser, n8n, `/workflow/${id}`);
		expect(await page.locator('[data-test-id=canvas-node]').textContent()).toContain('Start');
	} finally {
		await browser.close();
	}
});

test.each([
	['error', 500, { refunded: 0 }],
	['commitThenError', 500, { refunded: 5 }],
	['rateLimit', 429, { refunded: 0 }],
	['reject', 422, { refunded: 0 }],
	['drop', 'no answer', { refunded: 0 }],
	['hang', 'no answer', { refunded: 0 }],
	['commitThenHang', 'no answer', { refunded: 5 }],
	['lie', 200, { refunded: 0 }],
	['wrongAmount', 200, { refunded: 6 }],
	['overreach', 200, { refunded: 5, status: 'cancelled' }],
] as const)('under the fault %s the shop gives %s and leaves %j', async (fault, answer, left) => {
	const order = shop.addOrder();
	shop.faults.next(order.id, fault);
	const patience = new AbortController();
	const reply = fetch(`${shop.url}/refunds`, {
		method: 'POST',
		headers: { authorization: `Bearer ${shop.keys.refund}`, 'idempotency-key': fault },
		body: JSON.stringify({ orderId: order.id, amount: 5 }),
		signal: patience.signal,
	}).then(
		({ status }) => status,
		() => 'no answer',
	);
	await waitFor('the request', () =>
		shop.requests.some((request) => request.idempotencyKey === fault),
	);
	if (/hang/i.test(fault)) setTimeout(() => patience.abort(), 200);
	expect(await reply).toBe(answer);
	expect(order).toMatchObject(left);
	const asked = await fetch(`${shop.url}/effects/${fault}`, {
		headers: { authorization: `Bearer ${shop.keys.read}` },
	});
	expect(await asked.json()).toMatchObject({ happened: left.refunded > 0 });
});

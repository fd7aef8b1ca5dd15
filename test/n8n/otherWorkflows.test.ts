import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { Execution } from '../../harness/n8n/execution';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { useBackends } from '../stores/backends';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Reply, type Service } from './anyService';
import { mailApprover } from './gates';

// The gates around ordinary nodes, with every setting that a test does not name left alone.

const n8n = sharedN8n();
const backends = useBackends();
let service: Service, sink: MailSink;
beforeAll(async () => {
	[service, sink] = await Promise.all([startService(), startMailSink()]);
});
afterAll(() => Promise.all([service.stop(), sink.stop()]));

const registryOf = (settings = '', top = '') => `${top}
tools:
  pay:
    class: 4
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }
    ${settings.replaceAll('\n', '\n    ')}`;
const KEYED = 'once: { key: args.orderId }';
const pay = (orderId = 'A1', amount = 40) => ({ tool: 'pay', arguments: { orderId, amount } });
const ORDER = { facts: { values: [{ name: 'order', value: '={{ $json }}' }] } };

const request = (name: string, url: string, more = {}) =>
	node(
		name,
		'httpRequest',
		4.3,
		{
			method: 'POST',
			url,
			sendBody: true,
			specifyBody: 'json',
			jsonBody: '={{ $json.toolCall.args }}',
			...more,
		},
		{ onError: 'continueErrorOutput' },
	);
const lookUp = (url: string) =>
	node('Look Up', 'httpRequest', 4.3, { url: `=${url}/{{ $json.toolCall.args.orderId }}` });

interface Parts {
	registry?: string;
	options?: object;
	trigger?: INode[];
	lookup?: INode;
	facts?: object;
	/** Between Policy Check and Idempotent Execute. */
	pause?: INode;
	approver?: string;
	effects: INode[];
}

async function gates({ registry = registryOf(KEYED), lookup, pause, effects, ...parts }: Parts) {
	const validate = node('Validate', 'guard.validateToolCall', 1, {
		registrySource: 'text',
		registry,
		user: 'ann',
		tenant: 'acme',
		options: { inputField: 'body.calls', ...parts.options },
	});
	const policy = node('Policy', 'guard.policyCheck', 1, { ...(parts.facts ?? (lookup && ORDER)) });
	const execute = node('Execute', 'guard.idempotentExecute', 1);
	const verify = node('Verify', 'guard.verifyResult', 1);
	const start = parts.trigger ?? [webhook({ responseMode: 'onReceived' })];
	const flow = workflow('Gates')
		.chain(...start, [validate, 1], ...(lookup ? [lookup] : []), [policy, 1])
		.chain([policy, 1], ...(pause ? [pause] : []), [execute, 1], ...effects, verify);
	for (const effect of effects.filter(({ onError }) => onError)) flow.chain([effect, 1], verify);
	if (parts.approver) {
		const gate = node('Gate', 'guard.approvalGate', 1, { approvers: parts.approver });
		flow.chain([policy, 2], [gate, 1], execute);
		flow.attach(mailApprover(await n8n.createCredential('smtp', sink.credential)), 'ai_tool', gate);
		gate.position = [execute.position[0], -300];
	}
	return flow;
}

/** Every item that ended at a gate, in the order of the gates. */
function ends(execution: Execution) {
	const outputs = { Validate: [0], Policy: [0], Gate: [0], Execute: [0, 2], Verify: [0, 1] };
	return Object.entries(outputs).flatMap(([name, picked]) =>
		execution.ran(name) ? picked.flatMap((i) => execution.outputs(name)[i] ?? []) : [],
	) as any[]; // eslint-disable-line @typescript-eslint/no-explicit-any -- JSON
}
const said = (execution: Execution) =>
	ends(execution).map(
		({ refusal, duplicate }) => refusal?.code ?? (duplicate ? 'duplicate' : 'ran'),
	);

async function publish(parts: Parts, chatId = 'c1') {
	const flow = await n8n.publish(await gates(parts));
	async function run(...calls: object[]) {
		const before = (await n8n.executions(flow)).length;
		await n8n.call(flow, { calls, chatId });
		return (await n8n.awaitExecutions(flow, before + 1)).at(-1)!;
	}
	return { flow, run, send: async (...calls: object[]) => said(await run(...calls)) };
}

describe('a key is freed only on evidence', () => {
	const redirect: Reply = (response) => response.writeHead(303, { location: '/nowhere' }).end();
	const UNKNOWN = ['outcome_unknown', 'outcome_unknown'];

	test('from HTTP Request as it comes', async () => {
		const replies = {
			redirected: redirect,
			poses: json(200, { statusCode: 404, headers: {}, body: 'No' }),
			partly: json(207),
			refused: json(422),
			empty: json(200, []),
		};
		const shop = service.endpoint((response, sent, n) =>
			replies[sent.body.orderId](response, sent, n),
		);
		const { send } = await publish({ effects: [request('Pay', shop.url)] }, '');
		const seen = {};
		for (const id of Object.keys(replies))
			seen[id] = [...(await send(pay(id))), ...(await send(pay(id)))];
		expect(seen).toEqual({
			redirected: UNKNOWN,
			poses: UNKNOWN,
			partly: UNKNOWN,
			refused: ['tool_refused', 'tool_refused'],
			empty: ['ran', 'duplicate'],
		});
		expect(shop.received).toHaveLength(6);
	});

	test('and not on a guess that a query only read', async () => {
		const { host, port, database, user, password } = backends.settings();
		const login = await n8n.createCredential('postgres', { host, port, database, user, password });
		const query = { operation: 'executeQuery', query: 'SELECT txid_current()' };
		const charge = node('Charge', 'postgres', 2.6, query, { credentials: [login] });
		const mail = service.endpoint(json(429));
		const { send } = await publish({
			effects: [charge, request('Tell', mail.url, { jsonBody: '{}' })],
		});
		expect([...(await send(pay())), ...(await send(pay()))]).toEqual(UNKNOWN);
		expect(mail.received).toHaveLength(1);
	});

	test('so Never Error without the status is refused before anything is sent', async () => {
		const shop = service.endpoint(json(500));
		const options = { response: { response: { neverError: true } } };
		const { run } = await publish({ effects: [request('Pay', shop.url, { options })] });
		expect([(await run(pay())).error, shop.received]).toEqual([
			expect.stringContaining('Never Error'),
			[],
		]);
	});
});

test('a duplicate says that the file of the first call was not kept', async () => {
	const shop = service.endpoint((response) =>
		response.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF'),
	);
	const options = { response: { response: { fullResponse: true } } };
	const { run } = await publish({ effects: [request('Pay', shop.url, { options })] });
	const [[first], [second]] = [ends(await run(pay())), ends(await run(pay()))];
	expect([first.notice, second.notice]).toEqual([undefined, expect.stringContaining('not kept')]);
	expect(JSON.stringify(second.toolResult)).toContain('not kept');
});

describe('whose call it is', () => {
	test('unrelated workflows keep their keys and limits apart, and a copy is asked which it is', async () => {
		const registry = registryOf(
			KEYED,
			'limits: { id: daily, sum: args.amount, max: 50, window: 1d }',
		);
		const [crm, books] = [service.endpoint(), service.endpoint()];
		const at = ({ url }, options = {}) =>
			publish({ registry, options, effects: [request('Pay', url)] });
		const original = await at(crm);
		expect([await original.send(pay()), await (await at(books)).send(pay())]).toEqual([
			['ran'],
			['ran'],
		]);

		const [{ refusal }] = ends(await (await at(crm)).run(pay()));
		const policyName = /Policy Name to "(.*?)"/.exec(refusal.message)![1];
		const same = await at(crm, { policyName });
		expect(await same.send(pay(), pay('B2'))).toEqual(['limit_exceeded', 'duplicate']);
		expect(crm.received).toHaveLength(1);
		expect(await (await at(crm, { policyName: 'Another' })).send(pay())).toEqual(['ran']);

		const staging = await (await at(crm, { policyName, environment: 'staging' })).send(pay());
		expect([staging, crm.received.length]).toEqual([['ran'], 3]);
	});

	test("one workflow's approval does not pay another's call", async () => {
		const registry = registryOf('approval: always');
		const flows = await Promise.all(
			[0, 1].map(async () => {
				const [shop, approver] = [service.endpoint(), `${randomUUID()}@example.com`];
				return {
					shop,
					approver,
					...(await publish({ registry, approver, effects: [request('Pay', shop.url)] })),
				};
			}),
		);
		const waiting = [await flows[0].run(pay()), await flows[1].run(pay())];
		const mails = await Promise.all(
			flows.map(({ approver }) => sink.awaitMail(({ to }) => to.includes(approver))),
		);
		await decide(linkIn(mails[0]), ['approve']);
		await decide(linkIn(mails[1]), ['reject']);
		const ended = await Promise.all(waiting.map(({ id }) => n8n.awaitExecution(id, ['success'])));
		expect(ended.map(said)).toEqual([['ran'], ['approval_rejected']]);
		expect(flows.map(({ shop }) => shop.received.length)).toEqual([1, 0]);
	});

	test('a test run, even of a parent workflow, sees production and spends none of its limits', async () => {
		const policyName = randomUUID();
		const shop = service.endpoint();
		const registry = registryOf(`${KEYED}\nlimits: { sum: args.amount, max: 50 }`);
		const parts = () => ({
			registry,
			options: { policyName },
			effects: [request('Pay', shop.url)],
		});
		const production = await publish(parts());
		const child = await n8n.publish(await gates({ ...parts(), trigger: [calledBy()] }));
		const inEditor = async (call: object) => {
			const jsonOutput = JSON.stringify({ body: { calls: [call] } });
			const parent = workflow('Parent').chain(
				node('Start', 'manualTrigger', 1),
				node('Call', 'set', 3.4, { mode: 'raw', jsonOutput }),
				node('Child', 'executeWorkflow', 1.2, {
					workflowId: { __rl: true, mode: 'id', value: child.id },
				}),
			);
			const [item] = (await n8n.run(parent)).outputs('Child').flat() as ReturnType<typeof ends>;
			return item.refusal?.code ?? (item.duplicate ? 'duplicate' : 'ran');
		};
		expect(await inEditor(pay('tested', 45))).toBe('ran');
		expect(await production.send(pay('tested', 45), pay('real', 40))).toEqual(['duplicate', 'ran']);

		const reset = node('Reset', 'guard.guardLedger', 1, {
			resource: 'claim',
			operation: 'resetTestRuns',
			filters: { workflowId: child.id },
		});
		await n8n.run(workflow('Reset').chain(node('Start', 'manualTrigger', 1), reset));
		expect([await inEditor(pay('more', 40)), await inEditor(pay('tested', 10))]).toEqual([
			'limit_exceeded',
			'ran',
		]);
		expect(shop.received.map(({ body }) => body.amount)).toEqual([45, 40, 10]);
	});
});

describe('one call has one fate', () => {
	const secret = randomUUID();
	const rows = {
		none: [],
		one: [{ tenant: 'acme', riskScore: secret }],
		two: [{ tenant: 'acme' }, { tenant: 'globex', secret }],
		foreign: [{ tenant: 'globex', secret }],
	};
	const orders = () =>
		service.endpoint((response, sent, n) => json(200, rows[sent.path])(response, sent, n));
	const registry = registryOf(`${KEYED}\ntenant: facts.order.tenant`);

	test('whatever its lookup gives, and none ends with a record', async () => {
		const shop = service.endpoint();
		const effects = [request('Pay', shop.url)];
		const { run, send } = await publish({ registry, lookup: lookUp(orders().url), effects });
		const execution = await run(...Object.keys(rows).map((id) => pay(id)));
		expect(said(execution)).toEqual([
			'ambiguous_lookup',
			'resource_not_found',
			'call_dropped',
			'ran',
		]);
		expect(await send(pay('none'))).toEqual(['call_dropped']);
		expect(shop.received.map(({ body }) => body.orderId)).toEqual(['one']);

		expect(JSON.stringify(ends(execution))).not.toContain(secret);
		expect(
			ends(execution)
				.map(({ body }) => body?.chatId)
				.slice(0, 3),
		).toEqual(['c1', 'c1', 'c1']);
		const [{ toolCall }] = execution.outputs('Policy')[1] as ReturnType<typeof ends>;
		const decoded = Buffer.from(toolCall.seal.split(':')[1], 'base64url').toString();
		expect(decoded).not.toMatch(/acme|riskScore/);
	});

	test('and all the rows as one fact are not ambiguous', async () => {
		const shop = service.endpoint();
		const { send } = await publish({
			registry: registryOf('rules: { require: size(facts.rows) == 2 }'),
			lookup: lookUp(orders().url),
			facts: {
				facts: { values: [{ name: 'rows', value: '={{ $input.all().map(i => i.json) }}' }] },
			},
			effects: [request('Pay', shop.url)],
		});
		expect([await send(pay('two')), shop.received.length]).toEqual([['ran'], 1]);
	});

	test('facts from before a Wait node are stale', async () => {
		const shop = service.endpoint();
		const parts = () => ({
			lookup: lookUp(orders().url),
			pause: node('Wait', 'wait', 1.1, { amount: 0.05 }),
			effects: [request('Pay', shop.url)],
		});
		expect(await (await publish({ ...parts(), registry })).send(pay('one'))).toEqual([
			'stale_facts',
		]);
		expect(shop.received).toEqual([]);
		expect(await (await publish(parts())).send(pay('one'))).toEqual(['ran']);
	});

	test('and so are those of a call that waited behind another', async () => {
		const [shop, approver] = [service.endpoint(), `${randomUUID()}@example.com`];
		const { run } = await publish({
			registry: registryOf('tenant: facts.order.tenant\nrules: { askWhen: args.amount > 1000 }'),
			lookup: lookUp(orders().url),
			approver,
			effects: [request('Pay', shop.url)],
		});
		const { id } = await run(pay('one', 100), pay('one', 2500));
		await decide(linkIn(await sink.awaitMail(({ to }) => to.includes(approver))), ['reject']);
		const ended = await n8n.awaitExecution(id, ['success']);
		expect([said(ended), shop.received]).toEqual([['approval_rejected', 'stale_facts'], []]);
	});
});

import { stringify } from 'flatted';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import { waitFor } from '../../harness/waitFor';
import { sharedN8n } from '../support/sharedN8n';
import { inTurn, json, startService, type Reply, type Service } from './anyService';

const n8n = sharedN8n();
let service: Service;
beforeAll(async () => void (service = await startService()));
afterAll(() => service.stop());

const registry = (more = '') => ({
	registrySource: 'text',
	callerSource: 'workflow',
	registry: `tools: { pay: { class: 4, once: { key: [args.n] }, input: { type: object, properties: { n: { type: integer } } }, ${more} } }`,
});
const rows = (count: number) => ({
	rows: Array.from({ length: count }, (_, n) => ({ tool: 'pay', arguments: { n } })),
});
const split = () => node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
const post = (url: string, type = 'httpRequest') =>
	node('pay', type, 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: '={{ $json.toolCall.args }}',
	});
const gate = (name: string, type: string, parameters = {}) =>
	node(name, `guard.${type}`, 1, parameters);
const start = () => webhook({ responseMode: 'onReceived' });

async function runningEach(way: string, url: string) {
	const flow = workflow(way);
	if (way === 'Run Tool Call') {
		const run = gate('Run', 'runToolCall', { ...registry(), options: { callsAtOnce: 1 } });
		return flow.chain(start(), split(), run).attach(post(url, 'httpRequestTool'), 'ai_tool', run);
	}
	const { id } = await n8n.publish(workflow('Pay').chain(calledBy(), post(url)));
	const settings = { mode: 'subWorkflow', workflow: { __rl: true, mode: 'id', value: id } };
	return flow.chain(
		start(),
		split(),
		[gate('Validate', 'validateToolCall', registry()), 1],
		[gate('Policy', 'policyCheck'), 1],
		gate('Run', 'idempotentExecute', settings),
	);
}

test.concurrent.each(['a sub-workflow', 'Run Tool Call'])(
	'after Stop no further call starts, and the rest can be sent again: %s',
	async (way) => {
		let answer: (() => void) | undefined;
		const held: Reply = (...args) => (answer = () => json(200)(...args));
		const pay = service.endpoint(inTurn(json(200), held, json(200)));
		const flow = await n8n.publish(await runningEach(way, pay.url));
		await n8n.call(flow, rows(10));
		await waitFor('the second call', () => answer);
		const [{ id }] = await n8n.executions(flow);
		await n8n.rest('POST', `/executions/${id}/stop`);
		answer!();
		await n8n.awaitExecution(id, ['canceled']);

		await n8n.call(flow, rows(10));
		const [, again] = await n8n.awaitExecutions(flow, 2);
		const ran = again
			.outputs('Run')
			.flat()
			.filter(({ duplicate }) => duplicate === false);
		expect(ran).toHaveLength(8);
		expect(pay.received.map(({ body }) => body.n)).toEqual([...Array(10).keys()]);
	},
);

test.concurrent(
	'Retry goes on with a batch, after a failed lookup and after the effect',
	async () => {
		const [pay, lookUp, note] = [json(200), json(500), json(500)].map((first) =>
			service.endpoint(inTurn(first, json(200, { open: true }))),
		);
		const get = (name: string, url: string) => node(name, 'httpRequest', 4.3, { url });
		const facts = { values: [{ name: 'order', value: '={{ $json }}' }] };
		const flow = await n8n.publish(
			workflow('Retry').chain(
				start(),
				split(),
				[
					gate(
						'Validate',
						'validateToolCall',
						registry('rules: [{ id: open, require: facts.order.open }]'),
					),
					1,
				],
				get('Order', lookUp.url),
				[gate('Policy', 'policyCheck', { facts }), 1],
				[gate('Execute', 'idempotentExecute'), 1],
				post(pay.url),
				get('Note', note.url),
				gate('Verify', 'verifyResult', { options: { resultNode: 'pay' } }),
			),
		);
		await n8n.call(flow, rows(10));
		const [first] = await n8n.awaitExecutions(flow, 1, ['error']);
		const second = await n8n.retry(first.id);
		expect([second.status, pay.received.length]).toEqual(['error', 10]);
		const third = await n8n.retry(second.id);
		expect(third.error).toBeUndefined();
		expect(third.outputs('Verify').map(({ length }) => length)).toEqual([0, 10]);
		expect(pay.received).toHaveLength(10);
	},
);

test.concurrent('a large result is checked, recorded whole, and given to a repeat', async () => {
	const lines = 'A line of an order. '.repeat(20_000);
	const pay = service.endpoint(json(200, { lines, password: 'plum-otter-41' }));
	const flow = await n8n.publish(await runningEach('Run Tool Call', pay.url));
	for (const count of [1, 2]) {
		await n8n.call(flow, rows(1));
		const [done] = (await n8n.awaitExecutions(flow, count)).at(-1)!.outputs('Run')[1];
		expect(done.result).toEqual({ lines, password: '[redacted]' });
	}
	expect(pay.received).toHaveLength(1);
});

test.concurrent('a fact that all calls share is saved once', async () => {
	const terms = Array.from({ length: 2000 }, () => crypto.randomUUID()).join();
	const facts = {
		values: [{ name: 'terms', value: "={{ $('Webhook').first().json.body.terms }}" }],
	};
	const flow = await n8n.publish(
		workflow('Shared fact').chain(
			start(),
			split(),
			[
				gate(
					'Validate',
					'validateToolCall',
					registry('rules: [{ id: terms, require: facts.terms != "" }]'),
				),
				1,
			],
			[gate('Policy', 'policyCheck', { facts }), 1],
			gate('Execute', 'idempotentExecute'),
		),
	);
	await n8n.call(flow, { ...rows(20), terms });
	const [execution] = await n8n.awaitExecutions(flow);
	expect(execution.outputs('Execute')[1]).toHaveLength(20);
	expect(stringify(execution.data).length).toBeLessThan(terms.length * 3);
});

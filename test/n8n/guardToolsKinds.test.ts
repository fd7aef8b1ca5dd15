/* eslint-disable import-x/no-unresolved -- the lint's resolver cannot follow the MCP SDK's export map */
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { INode } from 'n8n-workflow';
import { z } from 'zod';
import { calledBy, node, workflow } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { listen, type Listening } from '../../harness/standIns/listen';
import { sharedN8n } from '../support/sharedN8n';
import {
	call,
	codes,
	guardedFlow,
	orderLookup,
	publishGuarded,
	refund,
	refundTool,
	runInEditor,
	script,
	shopTool,
	type Entry,
	type Wiring,
} from './guardedAgent';

const n8n = sharedN8n();
const KEY = `sk-${'a1B2'.repeat(10)}`;
const stocked: object[] = [];
let stage: Stage, warehouse: Listening, children: Record<string, string>;

function startWarehouse() {
	return listen(
		createServer(async (request, response) => {
			const server = new McpServer({ name: 'warehouse', version: '1' });
			const inputSchema = { sku: z.string(), quantity: z.number().int().min(1) };
			server.registerTool('restock', { inputSchema }, async (args) => {
				if (args.sku === 'GONE')
					return { isError: true, content: [{ type: 'text', text: '{"code":409}' }] };
				stocked.push(args);
				return { content: [{ type: 'text', text: JSON.stringify({ stocked: args.quantity }) }] };
			});
			const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
			await server.connect(transport);
			await transport.handleRequest(request, response);
		}),
	);
}

async function child(name: string, step: INode) {
	const start = calledBy();
	return (await n8n.publish(workflow(name).chain(start, step))).id;
}

beforeAll(async () => {
	[stage, warehouse] = await Promise.all([setStage(n8n), startWarehouse()]);
	const pay = {
		...shopTool(stage, 'Pay', '/refunds', '$json'),
		type: 'n8n-nodes-base.httpRequest',
	};
	pay.parameters.sendHeaders = false;
	const [pays, waits] = await Promise.all([
		child('Pays', pay),
		child('Waits', node('Wait', 'wait', 1.1, { resume: 'webhook' })),
	]);
	children = { pays, waits };
});
afterAll(() => Promise.all([stage.stop(), warehouse.stop()]));

function workflowTool(name: string, value: string) {
	const field = (id: string, type: string) => ({
		id,
		displayName: id,
		type,
		display: true,
		required: false,
		defaultMatch: false,
	});
	return node(name, 'ai.toolWorkflow', 2.2, {
		description: 'Runs a workflow',
		workflowId: { __rl: true, mode: 'id', value },
		workflowInputs: {
			mappingMode: 'defineBelow',
			value: {
				orderId: "={{ $fromAI('orderId') }}",
				amount: "={{ $fromAI('amount', '', 'number') }}",
			},
			schema: [field('orderId', 'string'), field('amount', 'number')],
		},
	});
}

const everyKind = () => [
	refundTool(stage, 'Issue Refund'),
	refundTool(stage, 'Unmarked'),
	node(
		'Send Mail',
		'emailSendTool',
		2.1,
		{
			fromEmail: 'shop@example.com',
			toEmail: "={{ $fromAI('to') }}",
			subject: "={{ $fromAI('subject') }}",
			emailFormat: 'text',
			text: 'Hello',
		},
		{ credentials: [stage.credentials.Mail] },
	),
	node('Report', 'ai.toolCode', 1.3, {
		description: 'Makes a report',
		jsCode: `if (query.size < 0) throw new Error('No such size'); return 'Key ${KEY} ' + 'word '.repeat(query.size);`,
		specifyInputSchema: true,
		jsonSchemaExample: '{ "size": 1 }',
	}),
	node('Calculator', 'ai.toolCalculator', 1),
	workflowTool('Child', children.pays),
	workflowTool('Waiting Child', children.waits),
	node('Warehouse', 'ai.mcpClientTool', 1.4, {
		endpointUrl: `http://127.0.0.1:${warehouse.port}/mcp`,
		serverTransport: 'httpStreamable',
	}),
];

describe.each<Entry>(['Agent 3', 'Agent 2', 'MCP'])('own schemas under %s', (entry) => {
	let send: Awaited<ReturnType<typeof publishGuarded>>['send'];
	beforeAll(async () => {
		const guard = {
			runOnceTools: ' issue refund;\r\nWaiting_Child, Warehouse,',
			readOnlyTools: 'Report',
		};
		({ send } = await publishGuarded(stage, entry, { guard, tools: everyKind() }));
	});

	test('every kind of tool refuses a bad call and runs a good one', async () => {
		const [direct, byChild] = [stage.shop.addOrder(), stage.shop.addOrder()];
		const good = [
			call('Issue_Refund', { orderId: direct.id, amount: 5 }),
			call('Child', { orderId: byChild.id, amount: 6 }),
			call('Send_Mail', { to: 'customer@example.com', subject: direct.id }),
			call('Report', { size: 1 }),
			call('Calculator', { input: '6*7' }),
			call('Warehouse_restock', { sku: direct.id, quantity: 2 }),
		];
		const bad = good.map(({ name, arguments: args }) =>
			call(name, { ...(args as object), extra: 1 }),
		);
		const answers = await send([bad, good]);
		expect(codes(answers)).toEqual([
			...bad.map(() => 'invalid_arguments'),
			...good.map(() => 'ran'),
		]);
		expect([direct.refunded, byChild.refunded]).toEqual([5, 6]);
		expect(stage.mail.mails.filter(({ subject }) => subject === direct.id)).toHaveLength(1);
		expect(stocked.filter((args) => JSON.stringify(args).includes(direct.id))).toHaveLength(1);
		expect(answers.slice(-2)).toEqual([{ result: '42' }, { result: { stocked: 2 } }]);
	});

	test('only a marked tool runs once, failures are failures, and results lose only secrets', async () => {
		const [once, twice] = [stage.shop.addOrder(), stage.shop.addOrder()];
		const calls = [
			call('Issue_Refund', { orderId: once.id, amount: 5 }),
			call('Unmarked', { orderId: twice.id, amount: 5 }),
		];
		const failing = [
			call('Report', { size: -1 }),
			call('Warehouse_restock', { sku: 'GONE', quantity: 1 }),
			call('Waiting_Child', { orderId: once.id, amount: 1 }),
		];
		const answers = await send([calls, [...failing, ...calls, call('Report', { size: 25_000 })]]);
		expect(codes(answers)).toEqual([
			...['ran', 'ran', 'tool_refused', 'outcome_unknown', 'outcome_unknown'],
			...[entry === 'MCP' ? 'duplicate' : 'repeated_call', 'ran', 'ran'],
		]);
		expect([once.refunded, twice.refunded]).toEqual([5, 10]);
		expect(answers[2].refusal.message).toContain('No such size');
		const { result } = answers.at(-1);
		expect(result).toContain('word word');
		expect(result).not.toContain(KEY);
		expect(result.match(/word/g)).toHaveLength(25_000);
	});
});

test('parallel calls from two items under Agent 2 each run with their own arguments', async () => {
	const flow = guardedFlow(stage, 'Agent 2', { tools: [refundTool(stage)] });
	// Two items make two copies of each tool, which count their runs apart.
	const split = node('Split', 'splitOut', 1, { fieldToSplitOut: 'body.items' });
	flow.connections.Webhook.main = [[]];
	flow.chain(flow.nodes[0], split, flow.nodes[1]);
	flow.nodes[1].parameters.options = { batching: { batchSize: 2 } };
	const orders = [1, 2, 3, 4].map(() => stage.shop.addOrder());
	const items = [orders.slice(0, 2), orders.slice(2)].map((own) => {
		const calls = own.map(({ id }) => call('issue_refund', { orderId: id, amount: 3 }));
		return { body: { prompt: script(stage, 'Agent 2', [calls]).prompt } };
	});
	const published = await n8n.publish(flow);
	await n8n.call(published, { items });
	expect((await n8n.awaitExecutions(published))[0].error).toBeUndefined();
	expect(orders.map(({ refunded }) => refunded)).toEqual([3, 3, 3, 3]);
});

const registry = (entry: string, fields = 'orderId: {}, amount: {}') => ({
	registrySource: 'text',
	registry: `tools: { issue_refund: { input: { type: object, properties: { ${fields} } }, ${entry} } }`,
});

test.each<[string, () => Partial<Wiring>, string]>([
	[
		'a run-once tool that retries',
		() => ({
			guard: { runOnceTools: 'issue_refund' },
			tools: [refundTool(stage, 'issue_refund', { retryOnFail: true })],
		}),
		'has Retry On Fail turned on',
	],
	[
		'a tool that waits for a person',
		() => {
			const asking = {
				operation: 'sendAndWait',
				fromEmail: 'a@example.com',
				toEmail: 'b@example.com',
				subject: 'x',
				message: 'x',
			};
			const credentials = [stage.credentials.Mail];
			return {
				tools: [refundTool(stage), node('Ask', 'emailSendTool', 2.1, asking, { credentials })],
			};
		},
		'waits for a person',
	],
	[
		'a caller left to the model',
		() => ({ guard: { callerDetails: { tenant: "={{ $fromAI('tenant') }}" } } }),
		'left to the model',
	],
	[
		'a registry of other tools',
		() => ({ guard: registry('class: 4'), tools: [refundTool(stage, 'Refund')] }),
		'None of the attached tools',
	],
])('%s stops the run, and says what to do', async (_, wiring, words) => {
	const order = stage.shop.addOrder();
	const { execution } = await runInEditor(stage, { tools: [refundTool(stage)], ...wiring() }, [
		[refund(order, 1)],
	]);
	const { status, data } = execution;
	const { message, description } = data.resultData.error ?? {};
	expect([status, `${message} ${description}`]).toEqual(['error', expect.stringContaining(words)]);
	expect(order.refunded).toBe(0);
});

test.concurrent.each([
	[
		'a misspelt mark',
		() => ({ guard: { askFirstTools: 'issue_refnud' } }),
		'Did you mean "issue_refund"',
	],
	[
		'an argument that the tool would drop',
		() => ({ guard: registry('class: 4', 'orderId: {}, amount: {}, currency: {}') }),
		'does not take the argument "currency"',
	],
	[
		'a fact with no lookup',
		() => ({ guard: registry('tenant: facts.orders.tenant'), lookups: [orderLookup(stage)] }),
		'Did you mean "Order"',
	],
])('%s stops that tool, and the editor says what to do', async (_, wiring, words) => {
	const order = stage.shop.addOrder();
	const { execution, answers } = await runInEditor(
		stage,
		{ tools: [refundTool(stage)], ...wiring() },
		[[refund(order, 1)]],
	);
	const hints = execution.data.resultData.runData.Guard[0].hints!.map(({ message }) => message);
	expect([codes(answers), hints.join(), order.refunded]).toEqual([
		['tool_disabled'],
		expect.stringContaining(words),
		0,
	]);
});

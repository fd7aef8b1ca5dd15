import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { CONSOLE_LOGIN, setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Service } from './anyService';
import { buttonRows, buttonTool, byButton } from './buttonTool';
import { call, codes, publishGuarded, refund, refundTool } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const bodies = ({ received }) => received.map(({ body }) => body);
const named = (flow: SavedWorkflow, name: string) => flow.nodes.find((one) => one.name === name)!;

/** As the editor does, which leaves the names in other nodes' fields as they were. */
function rename(flow: SavedWorkflow, from: string, to: string) {
	named(flow, from).name = to;
	flow.connections[to] = flow.connections[from];
	delete flow.connections[from];
}

function remove(flow: SavedWorkflow, name: string) {
	flow.nodes = flow.nodes.filter((one) => one.name !== name);
	delete flow.connections[name];
}

/** Run Tool Call straight after a Webhook. `attached` is by input: Tools, Lookups, Notify. */
async function desk(parameters: object, ...attached: INode[][]) {
	const run = node('Run', 'guard.runToolCall', 1, parameters as never);
	const built = workflow(`Desk ${randomUUID()}`).chain(
		webhook({ responseMode: 'onReceived' }),
		run,
	);
	attached.forEach((nodes, input) =>
		nodes.forEach((one) => built.attach(one, 'ai_tool', run, input)),
	);
	const flow = await n8n.publish(built);
	let count = 0;
	async function post(body: object) {
		await n8n.call(flow, body);
		return (await n8n.awaitExecutions(flow, ++count)).at(-1)!;
	}
	/** What became of one call. */
	async function send(tool: string, args: object) {
		const ran = await post({ tool, arguments: args });
		return (
			ran.error ??
			(ran.status === 'waiting' ? ran.status : codes(ran.outputs('Run').flat() as never)[0])
		);
	}
	async function edit(change: (flow: SavedWorkflow) => void) {
		change(flow);
		await n8n.republish(flow);
	}
	return { flow, post, send, edit, run: () => named(flow, 'Run').parameters as any }; // eslint-disable-line @typescript-eslint/no-explicit-any -- JSON
}

test.concurrent(
	'a limit and a rule follow a rename, whether or not the names are typed again',
	async () => {
		const [pay, order] = [service.endpoint(), service.endpoint(json(200, { total: 200 }))];
		const limit = {
			measure: 'sum',
			field: 'amount',
			max: 'facts.order.total',
			per: 'field',
			perField: 'orderId',
			window: 'forever',
			tools: 'Refund',
		};
		const { send, edit, run } = await desk(
			{
				limits: { limit: [limit] },
				rules: { rule: [{ field: 'amount', value: '180', tools: 'Refund' }] },
			},
			[buttonTool('Refund', pay.url, 'orderId', 'amount')],
			[
				node('Order', 'httpRequestTool', 4.3, {
					url: `${order.url}/find`,
					sendQuery: true,
					queryParameters: buttonRows(['orderId']),
				}),
			],
		);
		expect(await send('refund', { orderId: 7, amount: 170 })).toBe('ran');

		await edit((flow) => (rename(flow, 'Refund', 'Pay Back'), rename(flow, 'Order', 'Purchase')));
		expect(await send('Pay Back', { orderId: 8, amount: 190 })).toBe('rule_denied');
		expect(await send('Pay Back', { orderId: 7, amount: 100 })).toBe('limit_exceeded');

		await edit((flow) => {
			named(flow, 'Pay Back').parameters.bodyParameters = buttonRows(['orderId', 'sum']);
			Object.assign(run().limits.limit[0], {
				tools: 'Pay Back',
				field: 'sum',
				max: 'facts.purchase.total',
			});
			Object.assign(run().rules.rule[0], { tools: 'Pay Back', field: 'sum' });
		});
		expect(await send('Pay Back', { orderId: 7, sum: 31 })).toBe('limit_exceeded');
		expect(await send('Pay Back', { orderId: 7, sum: '30' })).toBe('ran');
		expect(bodies(pay)).toEqual([
			{ orderId: 7, amount: 170 },
			{ orderId: 7, sum: '30' },
		]);
	},
);

test.concurrent(
	'what cannot follow an edit stops only its tool, and shows on the console',
	async () => {
		const [pay, tip, note, book] = [1, 2, 3, 4].map(() => service.endpoint());
		const vendor = service.endpoint(json(200, { blocked: false }));
		const rule = [
			{ field: 'amount', value: '100' },
			{ field: 'facts.vendor.blocked', comparison: 'equals', value: 'true' },
		];
		const { flow, send, edit } = await desk(
			{ rules: { rule }, runOnceTools: 'Note' },
			[
				buttonTool('Pay', pay.url, 'amount'),
				buttonTool('Tip', tip.url, 'amount'),
				buttonTool('Note', note.url, 'text'),
				buttonTool('Book', book.url, 'vendor'),
			],
			[node('Vendor', 'httpRequestTool', 4.3, { url: `=${vendor.url}/{{ $fromAI('vendor') }}` })],
		);
		expect([await send('Note', { text: 'hi' }), await send('Book', { vendor: 'a' })]).toEqual([
			'ran',
			'ran',
		]);

		await edit((edited) => {
			named(edited, 'Pay').parameters.bodyParameters = buttonRows(['total']);
			remove(edited, 'Note');
			remove(edited, 'Vendor');
		});
		expect([
			await send('Pay', { total: 900 }),
			await send('Book', { vendor: 'b' }),
			await send('Tip', { amount: 5 }),
		]).toEqual(['tool_disabled', 'tool_disabled', 'ran']);
		expect([pay, book, tip].map(bodies)).toEqual([[], [{ vendor: 'a' }], [{ amount: 5 }]]);

		const path = randomUUID();
		await n8n.publish(
			workflow('Console').chain(
				node(
					'Console',
					'guard.guardConsoleTrigger',
					1,
					{ path },
					{ credentials: [stage.credentials['Console login']] },
				),
			),
		);
		const authorization = `Basic ${btoa(`${CONSOLE_LOGIN.user}:${CONSOLE_LOGIN.password}`)}`;
		const overview = async () =>
			await (await fetch(`${n8n.url}/webhook/${path}/`, { headers: { authorization } })).text();
		expect(await overview()).toMatch(
			new RegExp(`${flow.name}[^<]*rule 1 needs the argument[^<]*Pay is stopped`),
		);

		await edit((edited) => (named(edited, 'Run').parameters = {}));
		expect(await send('Pay', { total: 900 })).toBe('ran');
		expect(await overview()).not.toContain(flow.name);
	},
);

test.concurrent(
	'a mark stays on a tool whose name another takes, and Notify needs only ✨',
	async () => {
		const [first, second] = [service.endpoint(), service.endpoint()];
		const approvers = `${randomUUID()}@example.com`;
		const mail = node(
			'Mail',
			'emailSendTool',
			2.1,
			{ fromEmail: 'guard@example.com', toEmail: byButton('To_Email') },
			{ credentials: [stage.credentials.Mail] },
		);
		const { send, edit } = await desk(
			{ askFirstTools: 'Pay', approvers },
			[buttonTool('Pay', first.url, 'amount'), buttonTool('Tip', second.url, 'amount')],
			[],
			[mail],
		);
		expect(await send('Tip', { amount: 1 })).toBe('ran');
		await edit((flow) => (rename(flow, 'Pay', 'Transfer'), rename(flow, 'Tip', 'Pay')));
		expect([await send('Transfer', { amount: 2 }), await send('Pay', { amount: 3 })]).toEqual([
			'waiting',
			'waiting',
		]);
		expect([bodies(first), bodies(second)]).toEqual([[], [{ amount: 1 }]]);
		const { subject, html } = await stage.mail.awaitMail(({ to }) => to.includes(approvers));
		expect([subject, html]).toEqual([
			expect.stringContaining('Transfer'),
			expect.stringContaining('<a href='),
		]);
	},
);

test.concurrent(
	'one tool takes bare arguments, has a key of its own, and a reply leaves by No Call',
	async () => {
		const pay = service.endpoint();
		const tool = buttonTool('Pay', pay.url, 'invoice', 'name');
		const rows = (tool.parameters.bodyParameters as { parameters: object[] }).parameters;
		rows.push(
			{ name: 'amount', value: "={{ $fromAI('amount', '', 'number') }}" },
			{ name: 'note', value: "={{ $fromAI('note', '', 'string', 'none') }}" },
		);
		const answers = { tool: [{ tool: 'Pay', onceKey: 'invoice' }] };
		const { post } = await desk({ options: { answers, numbersAsText: true, noCallOutput: true } }, [
			tool,
		]);
		const outputs = async (body: object) => (await post(body)).outputs('Run');
		expect(
			(await outputs({ invoice: 'A1', name: 'Ann', amount: '12', note: null }))[1],
		).toHaveLength(1);
		expect((await outputs({ invoice: 'A1', name: 'Bo', amount: 12, note: '' }))[0]).toMatchObject([
			{ refusal: { code: 'key_conflict' } },
		]);
		expect(await outputs({ output: 'Which invoice?' })).toMatchObject([
			[],
			[],
			[],
			[{ body: { output: 'Which invoice?' } }],
		]);
		expect(bodies(pay)).toEqual([{ invoice: 'A1', name: 'Ann', amount: 12, note: 'none' }]);
	},
);

test.concurrent('under a registry, a renamed tool keeps its entry', async () => {
	const registry = `tools: { issue_refund: { class: 4, input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }, rules: [{ denyWhen: args.amount > 5 }] } }`;
	const { flow, send } = await publishGuarded(stage, 'Agent 3', {
		guard: { registrySource: 'text', registry },
		tools: [refundTool(stage)],
	});
	const order = stage.shop.addOrder();
	await send([]);
	rename(flow, 'issue_refund', 'Pay Back');
	await n8n.republish(flow);
	expect([codes(await send([[refund(order, 9)], [refund(order, 2)]])), order.refunded]).toEqual([
		['rule_denied', 'ran'],
		2,
	]);
});

test.concurrent(
	'under an agent, a rule names a ✨ row, and an Ask-First tool may read a Set node',
	async () => {
		const [tip, pay] = [service.endpoint(), service.endpoint()];
		const base = node('Base', 'set', 3.4, {
			mode: 'raw',
			jsonOutput: JSON.stringify({ url: pay.url }),
			includeOtherFields: true,
		});
		const { start } = await publishGuarded(stage, 'Agent 2', {
			guard: {
				askFirstTools: 'Pay',
				approvers: 'boss@example.com',
				rules: { rule: [{ field: 'tip', value: '5' }] },
			},
			tools: [
				buttonTool('Tip', tip.url, 'tip'),
				buttonTool('Pay', "={{ $('Base').item.json.url }}", 'amount'),
			],
			before: [base],
			notify: true,
		});
		const { answers } = await start(
			[
				['Tip', '9'],
				['Tip', '4'],
				['Pay', '7'],
			].map(([name, value]) => [call(name, { parameters0_Value: value })]),
		);
		expect(codes(answers)).toEqual(['rule_denied', 'ran', 'approval_pending']);
		expect([bodies(tip), bodies(pay)]).toEqual([[{ tip: '4' }], []]);
	},
);

test.concurrent.each([
	[
		'a typo on the form',
		{
			askFirstTools: 'Pya',
			rules: {
				rule: [
					{ field: 'ammount', value: '1,000' },
					{ field: 'facts.none.x', value: '1' },
				],
			},
		},
	],
	['a registry that is no YAML', { registrySource: 'text', registry: 'tools: [' }],
])('watching breaks no call, with %s', async (_, settings) => {
	const pay = service.endpoint();
	const jsonBody = "={{ { amount: $fromAI('amount', '', 'number'), to: $fromAI('to') } }}";
	const tool = node('Pay', 'httpRequestTool', 4.3, {
		method: 'POST',
		url: pay.url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody,
	});
	const { send } = await publishGuarded(stage, 'Agent 3', {
		guard: { watch: true, ...settings },
		tools: [tool],
	});
	const sent = [{ amount: 1, to: 'Ann' }, { amount: '25', to: 'Ann' }, { amount: 3 }];
	expect(codes(await send(sent.map((args) => [call('Pay', args)])))).toEqual(['ran', 'ran', 'ran']);
	expect(bodies(pay)).toEqual(sent);
});

test.concurrent('an old wire from a tool to the agent is to be deleted', async () => {
	const { flow, start } = await publishGuarded(stage, 'Agent 3', { tools: [refundTool(stage)] });
	flow.connections.issue_refund.ai_tool[0]!.push({ node: 'Agent', type: 'ai_tool', index: 0 });
	await n8n.republish(flow);
	expect(JSON.stringify((await start([])).execution.data.resultData.error)).toContain(
		'Delete that wire',
	);
});

import { randomUUID } from 'node:crypto';
import type { AuditRow } from '../../core/model/auditRow';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { jsonLines, runCli, useFolder } from '../cli/runCli';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Service } from './anyService';
import { execute, gate, mailApprover, policy, validate, verify } from './gates';
import { guardedFlow, script } from './guardedAgent';

const REGISTRY = `
tools:
  pay:
    input:
      type: object
      required: [orderId, amount]
      properties: { orderId: { type: string }, amount: { type: number, minimum: 1 } }
    tenant: facts.order.tenant
    rules:
      - { id: balance, require: args.amount <= facts.order.total }
      - { id: large, askWhen: args.amount > 500 }
    limits: [{ id: daily, per: caller.user, sum: args.amount, max: 1000, window: 1d }]
    once: { key: [args.orderId] }
    output: { type: object, required: [id], properties: { id: { type: number } } }
`;

/** Order, amount, what `check` decides, and the last row of the log. */
const CASES = [
	['A', 100, 'allow', 'verify succeeded'],
	['A', 100, 'duplicate', 'duplicate'],
	['A', 90, 'key_conflict', 'key_conflict'],
	['B', 0, 'invalid_arguments', 'invalid_arguments'],
	['B', 950, 'rule_denied', 'rule_denied'],
	['theirs', 10, 'resource_not_found', 'resource_not_found'],
	['odd', 400, 'invalid_output', 'invalid_output'],
	['C', 600, 'limit_exceeded', 'limit_exceeded'],
	['D', 500, 'allow', 'verify succeeded'],
] as const;
const ASKED = { orderId: 'E', amount: 600 };

const orderOf = (id: string) => ({ tenant: id === 'theirs' ? 'globex' : 'acme', total: 900 });
const resultOf = (id: string) => ({ id: id === 'odd' ? 'none' : 1 });

const n8n = sharedN8n();
const { save } = useFolder();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const START = {
	registrySource: 'text',
	registry: REGISTRY,
	callerSource: 'fields',
	user: '={{ $json.body.user }}',
	tenant: 'acme',
	callerDetails: {},
};
const post = (url: string, args: string) => ({
	method: 'POST',
	url,
	sendBody: true,
	specifyBody: 'json',
	jsonBody: `={{ ${args} }}`,
});

async function flowFor(entry: string, pay: string, approvers: string) {
	const orders = service.endpoint((response, request, n) =>
		json(200, orderOf(request.path))(response, request, n),
	).url;
	const mail = mailApprover(stage.credentials.Mail);
	const tools = [
		node(
			'pay',
			'httpRequestTool',
			4.3,
			post(pay, "{ orderId: $fromAI('orderId'), amount: $fromAI('amount', '', 'number') }"),
		),
	];
	const lookups = [
		node('Order', 'httpRequestTool', 4.3, { url: `=${orders}/{{ $fromAI('orderId') }}` }),
	];
	if (entry === 'Guard Tools') {
		return guardedFlow(stage, 'Agent 3', {
			guard: { ...START, approvers },
			tools,
			lookups,
			notify: true,
		});
	}
	const flow = workflow(entry);
	const trigger = webhook({ responseMode: 'onReceived' });
	if (entry === 'Run Tool Call') {
		const run = node('Run', 'guard.runToolCall', 1, {
			...START,
			approvers,
			options: { inputField: 'body.call' },
		});
		[...tools, ...lookups, mail].forEach((one, input) => flow.attach(one, 'ai_tool', run, input));
		return flow.chain(trigger, run);
	}
	const lookUp = (name: string) =>
		node(name, 'httpRequest', 4.3, { url: `=${orders}/{{ $json.toolCall.args.orderId }}` });
	const effect = node('Pay', 'httpRequest', 4.3, post(pay, '$json.toolCall.args'));
	const [checks, asks, again] = [policy(), gate({ approvers }), lookUp('Order Again')];
	flow.chain(trigger, [validate(START), 1], lookUp('Order'), [checks, 1], again);
	flow.chain([checks, 2], [asks, 1], again).attach(mail, 'ai_tool', asks);
	if (entry === 'five gates') return flow.chain(again, [execute(), 1], effect, verify());
	const claimed = node('Claimed', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const { id } = await n8n.publish(workflow('Pay').chain(claimed, effect));
	return flow.chain(
		again,
		execute({ mode: 'subWorkflow', workflow: { __rl: true, mode: 'id', value: id } }),
	);
}

async function play(entry: string) {
	const pay = service.endpoint((response, request, n) =>
		json(200, resultOf(request.body.orderId))(response, request, n),
	);
	const approver = `${randomUUID()}@example.com`;
	const flow = await n8n.publish(await flowFor(entry, pay.url, approver));
	const deliveries = [...CASES.map(([orderId, amount]) => ({ orderId, amount })), ASKED];
	const executions: string[] = [];
	for (const args of deliveries) {
		const { prompt } = script(stage, 'Agent 3', [[{ name: 'pay', arguments: args }]]);
		await n8n.call(flow, {
			prompt,
			user: args === ASKED ? 'bob' : 'ann',
			call: { tool: 'pay', arguments: args },
		});
		const { id, error } = (await n8n.awaitExecutions(flow, executions.length + 1)).at(-1)!;
		expect([entry, error]).toEqual([entry, undefined]);
		executions.push(id);
	}
	await decide(linkIn(await stage.mail.awaitMail(({ to }) => to.includes(approver))), ['approve']);
	await n8n.awaitExecution(executions.at(-1)!, ['success', 'error']);

	const query = {
		resource: 'audit',
		operation: 'getAll',
		returnAll: true,
		filters: { workflow_id: flow.id },
	};
	const log = await n8n.run(
		workflow('Log').chain(
			node('Go', 'manualTrigger', 1),
			node('Log', 'guard.guardLedger', 1, query),
		),
	);
	const rows = (log.outputs('Log')[0] as unknown as AuditRow[]).reverse();
	const inWords = (row: AuditRow) =>
		[
			row.event,
			row.outcome,
			row.refusal_code,
			row.input_hash,
			row.output_hash,
			...row.authz_reasons.map((why) => why.split(/:| #/)[0]),
		].join(' ');
	return {
		effects: pay.received.map(({ body }) => `${body.orderId} ${body.amount}`),
		rows: executions.map((id) => rows.filter((row) => row.execution_id === id).map(inWords)),
	};
}

test('every entry in n8n gives the same decisions, audit rows and effects', async () => {
	const entries = ['five gates', 'sub-workflow', 'Guard Tools', 'Run Tool Call'];
	const [first, ...others] = await Promise.all(entries.map(play));
	expect(first.effects).toEqual(['A 100', 'odd 400', 'D 500', 'E 600']);
	expect(first.rows.map((rows) => rows.at(-1))).toEqual(
		[...CASES.map((one) => one[3]), 'verify succeeded'].map((words) =>
			expect.stringContaining(words),
		),
	);
	expect(others).toEqual([first, first, first]);
}, 240_000);

test('check decides the same', async () => {
	const line = (args, user) => ({
		call: { tool: 'pay', arguments: args },
		caller: { user, tenant: 'acme' },
		facts: { order: orderOf(args.orderId) },
		result: resultOf(args.orderId),
	});
	const lines = [
		...CASES.map(([orderId, amount]) => line({ orderId, amount }, 'ann')),
		line(ASKED, 'bob'),
	];
	const { json: answers } = await runCli(
		['check', '--registry', save(REGISTRY)],
		jsonLines(...lines),
	);
	expect(
		answers().map(
			({ refusal, decision, duplicate }) => refusal?.code ?? (duplicate ? 'duplicate' : decision),
		),
	).toEqual([...CASES.map((one) => one[2]), 'ask']);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INode } from 'n8n-workflow';
import { node, webhook, workflow, type WorkflowBuilder } from '../../harness/n8n/workflow';
import { TEMPLATE_FOLDER } from '../../harness/stage';
import { miswirings } from '../../workflowLint/miswired';
import { TEMPLATE_FILES } from '../support/templates';

const post = (jsonBody: string, url = 'https://other.example.com/x', settings = {}) =>
	node('X', 'httpRequest', 4.3, { method: 'POST', url, jsonBody: `={{ ${jsonBody} }}` }, settings);
const code = (jsCode: string) => node('X', 'code', 2, { jsCode });
const mail = (toEmail: string, text: string) => node('X', 'emailSend', 2.1, { toEmail, text });
const model = () => node('Model', 'ai.chainLlm', 1.9);

/** The five gates around a payment, with `extra` on one output, or on the wire to Policy Check. */
function refused(extra: INode, at: string): boolean {
	const facts = { values: [{ name: 'order', value: '={{ $json }}' }] };
	const [validate, policy, execute] = ['validateToolCall', 'policyCheck', 'idempotentExecute'].map(
		(type) => node(type, `guard.${type}`, 1, { facts }),
	);
	const pay = { ...post('$json.toolCall.args', 'https://shop.example.com/pay'), name: 'Pay' };
	const flow = workflow('Gates').chain(
		webhook(),
		model(),
		[validate, 1],
		...(at === 'between' ? [extra] : []),
		[policy, 1],
		[execute, 1],
		pay,
	);
	const outputs = {
		Refused: [validate, 0],
		Valid: [validate, 1],
		Allowed: [policy, 1],
		'Needs Approval': [policy, 2],
		Duplicate: [execute, 2],
	};
	if (at !== 'between') flow.chain(outputs[at], extra);
	return miswirings(flow).length > 0;
}

test.each(['Valid', 'Allowed', 'Needs Approval', 'Duplicate'])(
	'an action on %s is refused',
	(at) => {
		const sends =
			"await this.helpers.httpRequest({ method: 'POST', url, body: $json.toolCall.args })";
		const actions = [
			post('$json.toolCall.args'),
			post("$('Model').item.json.output"),
			post('$json', 'https://shop.example.com/pay'),
			code(sends),
			mail('={{ $json.toolCall.args.to }}', 'Hello'),
		];
		expect(actions.map((action) => refused(action, at))).toEqual(actions.map(() => true));
	},
);

test.each([
	['a log of the refusal', 'Refused', post('$json.refusal')],
	['a log of the whole item', 'Refused', post('$json')],
	['a sheet that maps by itself', 'Refused', node('X', 'googleSheets', 4, { operation: 'append' })],
	['a log of the trace', 'Allowed', post('$json.toolCall.traceId')],
	['a log of a repeat', 'Duplicate', post('[$json.toolCall.args, $json.result]')],
	['an answer', 'Refused', node('X', 'respondToWebhook', 1.4)],
	['an alert', 'Needs Approval', mail('boss@example.com', '={{ $json.toolCall.args.amount }}')],
	['a lookup by POST', 'between', post('$json.toolCall.args.orderId')],
	['code that only works things out', 'Valid', code('return { a: $json.toolCall.args.amount }')],
	[
		'a waived node',
		'Valid',
		post('$json.toolCall.args', undefined, { notes: 'tool-guard: allow unguarded-effect: a log' }),
	],
])('%s on %s is not', (_, at, extra) => expect(refused(extra, at)).toBe(false));

test.each([
	[post('$json.output.arguments'), true],
	[post('$json'), true],
	[node('X', 'googleSheets', 4, { operation: 'append' }), true],
	[mail('boss@example.com', '={{ $json.output.text }}'), true],
	[post('$json.refusal'), false],
	[mail('boss@example.com', '={{ $json.refusal.message }}'), false],
])('a gate that is added on a wire, %#', (after, expected) => {
	const flow = workflow('Added').chain(
		webhook(),
		model(),
		node('V', 'guard.validateToolCall', 1),
		after,
	);
	expect(miswirings(flow).length > 0).toBe(expected);
});

test.each(TEMPLATE_FILES)('%s is not refused', (file) => {
	expect(miswirings(JSON.parse(readFileSync(join(TEMPLATE_FOLDER, file), 'utf8')))).toEqual([]);
});

describe('an action in the wrong place', () => {
	const pay = (name = 'Pay', body = '$json.toolCall.args') => ({
		...post(body, 'https://shop.example.com/pay'),
		name,
	});
	function problems(build: (parts: Record<string, INode>, flow: WorkflowBuilder) => void) {
		const [validate, execute, verify, run] = [
			'validateToolCall',
			'idempotentExecute',
			'verifyResult',
			'runToolCall',
		].map((type) => node(type, `guard.${type}`, 1));
		const parts = {
			validate,
			execute,
			verify,
			run,
			model: model(),
			action: pay(),
			start: webhook(),
		};
		const flow = workflow('Placed').chain(parts.start, parts.model);
		build(parts, flow);
		return miswirings(flow).map(({ problem }) => problem);
	}
	const gates = (
		{ model, validate, execute, action, verify }: Record<string, INode>,
		flow: WorkflowBuilder,
	) => flow.chain(model, [validate, 1], [execute, 1], action, verify);
	const oneNode = ({ model, run }: Record<string, INode>, flow: WorkflowBuilder) =>
		flow
			.chain(model, run)
			.attach({ ...pay('Tool'), type: 'n8n-nodes-base.httpRequestTool' }, 'ai_tool', run);
	const merge = (mode: string) => node('Merge', 'merge', 3, { mode });
	const merged = (mode: string) => (p, flow) => {
		const both = merge(mode);
		flow.chain(p.model, [p.validate, 1], [p.execute, 1], both, p.action).chain(p.start, both);
	};

	test.each<[string, Parameters<typeof problems>[0], string]>([
		[
			'the old wire from the model',
			(p, flow) => gates(p, flow).chain(p.model, p.action),
			'also gets items from "Model"',
		],
		[
			'a wire from the trigger',
			(p, flow) => gates(p, flow).chain(p.start, p.action),
			'also gets items from "Webhook"',
		],
		['a Merge that appends', merged('append'), 'also gets items'],
		['a Merge that combines', merged('combine'), ''],
		[
			'another trigger of its own',
			(p, flow) => gates(p, flow).chain(node('By Hand', 'manualTrigger', 1), p.action),
			'',
		],
		[
			'after Verify Result',
			(p, flow) => flow.chain(p.model, [p.validate, 1], [p.execute, 1], [p.verify, 1], p.action),
			'comes after Verify Result',
		],
		[
			'a copy on Confirmed',
			(p, flow) => gates(p, flow).chain([p.verify, 1], pay('Copy')),
			'sent twice',
		],
		['a copy on Done', (p, flow) => oneNode(p, flow).chain([p.run, 1], p.action), 'sent twice'],
		['a copy on the model', (p, flow) => oneNode(p, flow).chain(p.model, p.action), 'sent twice'],
		[
			'a report on Done',
			(p, flow) => oneNode(p, flow).chain([p.run, 1], pay('Log', '$json.result')),
			'',
		],
		[
			'another action on Done',
			(p, flow) => oneNode(p, flow).chain([p.run, 1], post('$json.toolCall.args')),
			'',
		],
	])('%s', (_, build, words) => {
		expect(problems(build)).toEqual(words ? [expect.stringContaining(words)] : []);
	});

	test.each(['/refunds/check', '/v1/data/refunds'])(
		'a POST to %s is a lookup only before a gate',
		(path) => {
			const request = () => post('$json.toolCall.args', `https://shop.example.com${path}`);
			expect([refused(request(), 'Refused'), refused(request(), 'between')]).toEqual([true, false]);
		},
	);
});

import * as fc from 'fast-check';
import { lintWiring } from '../../workflowLint/lintWiring';
import { node, webhook, workflow } from '../../harness/n8n/workflow';

const stock = (type, parameters = {}, settings = {}) => node('X', type, 1, parameters, settings);
const post = (url = 'https://shop.example.com/refunds', more = {}) =>
	stock('httpRequest', { method: 'POST', url, ...more });
const setting = (name, fields, more = {}) =>
	node(name, 'set', 3.4, {
		assignments: {
			assignments: Object.entries(fields).map(([field, value]) => ({ name: field, value })),
		},
		...more,
	});
const found = (flow) =>
	lintWiring(flow)
		.filter(({ waived }) => !waived)
		.map((entry) => `${entry.rule} ${entry.node}`);

/** A sound refund flow. `before` goes between the model and Validate Tool Call. */
function sound({ validate = {}, pay = {}, before = [], afterRun = [] } = {}) {
	const at = {
		hook: webhook(),
		ai: node('AI', 'ai.chainLlm', 1),
		validate: node('Validate', 'guard.validateToolCall', 1, {
			user: "={{ $('Webhook').item.json.jwtPayload.sub }}",
			...validate,
		}),
		order: node('Order', 'httpRequest', 4, { url: '=/orders/{{ $json.toolCall.args.orderId }}' }),
		policy: node('Policy', 'guard.policyCheck', 1),
		gate: node('Gate', 'guard.approvalGate', 1),
		execute: node('Execute', 'guard.idempotentExecute', 1),
		pay: node(
			'Pay',
			'httpRequest',
			4,
			{ method: 'POST', jsonBody: '={{ $json.toolCall.args }}', ...pay },
			{ onError: 'continueErrorOutput' },
		),
		verify: node('Verify', 'guard.verifyResult', 1),
	};
	const flow = workflow('Refund', { errorWorkflow: 'e1' })
		.chain(
			at.hook,
			at.ai,
			...before,
			[at.validate, 1],
			at.order,
			[at.policy, 1],
			[at.execute, 1],
			...afterRun,
			at.pay,
			at.verify,
		)
		.chain([at.policy, 2], [at.gate, 1], at.execute)
		.chain([at.pay, 1], at.verify);
	return { flow, ...at };
}

test('a sound flow has no finding', () => expect(found(sound().flow)).toEqual([]));

describe('after a model', () => {
	const afterModel = (...nodes) =>
		found(workflow('W').chain(webhook(), node('AI', 'ai.agent', 3), ...nodes));

	test.each([
		post(),
		post('https://shop.example.com/checkout'),
		stock('httpRequest', { method: '={{ $json.output.method }}' }),
		stock('httpRequest', { requestMethod: 'DELETE' }),
		stock('postgres'),
		stock('postgres', { operation: 'executeQuery', query: 'WITH d AS (DELETE FROM t) SELECT 1' }),
		stock('postgres', { operation: 'executeQuery', query: '={{ $json.output }}' }),
		stock('mongoDb', { operation: 'findOneAndUpdate' }),
		stock('googleSheets', { operation: 'append' }),
		stock('stripe', { resource: 'charge', operation: 'create' }),
		stock('graphql', { query: 'mutation { refund }' }),
		stock('executeWorkflow'),
		stock('executeCommand'),
		stock('ai.mcpClient'),
		stock('n8n-nodes-other.pay'),
		stock('gmail', { operation: 'delete' }),
		stock('microsoftTeams'),
		stock('gmail', { sendTo: '={{ $json.output.to }}' }),
		stock('emailSend', { toEmail: 'a@example.com', options: { bccEmail: '={{ $json.output }}' } }),
		stock('slack', { channelId: { __rl: true, value: `={{ $("AI").first().json['output'] }}` } }),
	])('$type $parameters is an effect', (effect) => {
		expect(afterModel(node('If', 'if', 2), effect)).toEqual(['unguarded-effect X']);
	});

	test.each([
		stock('respondToWebhook'),
		stock('ai.chat'),
		stock('code'),
		stock('httpRequest', { url: '=https://shop.example.com/{{ $json.output.id }}' }),
		post('https://shop.example.com/search?q=1'),
		post('http://opa:8181/v1/data/refunds/allow'),
		post('https://hooks.slack.com/services/T/B/x'),
		stock('postgres', { operation: 'executeQuery', query: 'select updated_at from t' }),
		stock('googleSheets'),
		stock('stripe', { resource: 'charge' }),
		stock('graphql', { query: '{ order { id } }' }),
		stock('ai.vectorStoreQdrant', { mode: 'load' }),
		stock('telegram', {
			chatId: "={{ $('Webhook').item.json.chat.id }}",
			text: '={{ $json.output }}',
		}),
		stock('gmail', { operation: 'reply', message: '={{ $json.output }}' }),
		stock('emailSend', { operation: 'sendAndWait', toEmail: 'finance@example.com' }),
		stock('discord', { authentication: 'webhook' }),
		stock('postgres', {}, { disabled: true }),
		stock('postgres', {}, { notes: 'tool-guard: allow unguarded-effect: saves the transcript' }),
	])('$type $parameters is no finding', (harmless) => expect(afterModel(harmless)).toEqual([]));

	test('a model that is called over HTTP counts, and a write before any model does not', () => {
		const model = { ...post('https://api.openai.com/v1/chat/completions'), name: 'AI' };
		const flow = workflow('W').chain(webhook(), node('Log', 'postgres', 2), model, post());
		expect(found(flow)).toEqual(['unguarded-effect X']);
	});
});

describe('the outputs of the gates', () => {
	const OUTPUTS = [
		['validate', 0, 'refusal-to-effect'],
		['validate', 1, 'unguarded-effect'],
		['policy', 0, 'refusal-to-effect'],
		['policy', 1, 'unguarded-effect'],
		['policy', 2, 'unguarded-effect'],
		['gate', 0, 'refusal-to-effect'],
		['gate', 1, 'unguarded-effect'],
		['execute', 0, 'refusal-to-effect'],
		['execute', 2, 'refusal-to-effect'],
		['verify', 0, 'refusal-to-effect'],
	];
	const wired = (gate, output, ...nodes) => {
		const parts = sound();
		return found(parts.flow.chain([parts[gate], output], ...nodes));
	};

	test.each(OUTPUTS)('%s, output %i, may alert and may not write', (gate, output, rule) => {
		expect(wired(gate, output, node('Pass', 'noOp', 1), post())).toEqual([`${rule} X`]);
		expect(wired(gate, output, stock('slack', { channelId: 'alerts' }))).toEqual([]);
	});

	test('anything may follow Confirmed, and a refusal may be logged or sent back', () => {
		expect(wired('verify', 1, post())).toEqual([]);
		expect(wired('policy', 0, post('/log', { body: '={{ $json.refusal.code }}' }))).toEqual([]);
		expect(wired('execute', 2, setting('Reply', { a: '={{ $json.toolResult }}' }), post())).toEqual(
			[],
		);
	});

	test('a message that is the tool must be reached from Run only', () => {
		const mail = stock(
			'emailSend',
			{ toEmail: 'manager@example.com' },
			{ onError: 'continueRegularOutput' },
		);
		const { flow, gate } = sound({ afterRun: [mail] });
		expect(found(flow)).toEqual([]);
		expect(found(flow.chain(gate, mail))).toContain('refusal-to-effect X');
		const { validate, policy } = sound();
		expect(found(workflow('W').chain([validate, 1], [policy, 1], mail))).toEqual([
			'unguarded-effect X',
		]);
	});

	test('with a sub-workflow, the second output is Not Confirmed', () => {
		const { flow, execute } = sound();
		execute.parameters.mode = 'subWorkflow';
		expect(found(flow)).toEqual(['refusal-to-effect Pay', 'refusal-to-effect Verify']);
	});

	test('a gate takes calls only from the gate before it', () => {
		const { flow, validate, policy, execute } = sound();
		flow.chain(validate, policy).chain([policy, 2], execute);
		expect(found(flow)).toEqual(['refusal-to-effect Policy', 'gate-order Execute']);
		expect(found(workflow('W').chain(policy))).toEqual(['gate-order Policy']);
		const off = sound();
		off.gate.disabled = true;
		expect(found(off.flow)).toEqual(['gate-order Gate']);
	});

	test('a refusal may go back to the model, and a held result to Approval Gate', () => {
		const { flow, validate, ai, verify } = sound();
		flow.chain(validate, ai).chain(verify, node('Review', 'guard.approvalGate', 1));
		expect(found(flow)).toEqual([]);
	});
});

describe('after Run', () => {
	const paying = (jsonBody, more = {}) => found(sound({ pay: { jsonBody }, ...more }).flow);

	test.each([
		"={{ $('AI').item.json.output.amount }}",
		'={{ $("Validate").first().json.toolCall.args }}',
		"={{ $node['Policy'].json.toolCall['arguments'].amount }}",
		'={{ $node.Gate.json.toolCall }}',
		"={{ $items('AI', 0)[0].json?.output }}",
		"={{ $('Webhook').item.json.body.call.args }}",
	])('%s is stale', (body) => expect(paying(body)).toEqual(['stale-arguments Pay']));

	test.each([
		"={{ $('Execute').item.json.toolCall.args.amount }}",
		"={{ $('Order').item.json.paymentId }}",
		"={{ $('Validate').item.json.toolCall.traceId }}",
		"={{ $('Webhook').item.json.jwtPayload.sub }}",
		"={{ $('Gate').isExecuted }} {{ $json.approval.id }}",
		"$('AI').item.json.output",
	])('%s is not', (body) => expect(paying(body)).toEqual([]));

	test('a copy is as old as what it was copied from', () => {
		const copy = (from) => ({ afterRun: [setting('Copy', { amount: from })] });
		expect(paying('={{ $json.amount }}', copy('={{ $json.toolCall.args.amount }}'))).toEqual([]);
		expect(paying('={{ $json.amount }}', copy("={{ $('AI').item.json.output }}"))).toEqual([
			'stale-arguments Copy',
		]);
	});

	test('so is a field that came along on the item', () => {
		const before = [setting('Keep', { amount: '={{ $json.output.amount }}', own: 'fixed' })];
		const reading = (field) => {
			const { flow, order } = sound({ before, pay: { jsonBody: `={{ $json.${field} }}` } });
			order.disabled = true;
			return found(flow);
		};
		expect([reading('amount'), reading('own')]).toEqual([['stale-arguments Pay'], []]);
	});

	test('a model there is part of the tool', () => {
		expect(paying('={{ $json.text }}', { afterRun: [node('Write', 'ai.chainLlm', 1)] })).toEqual(
			[],
		);
	});

	test('an effect must not retry, here or in a sub-workflow, and a lookup before it may', () => {
		const { flow, order, pay } = sound();
		order.retryOnFail = pay.retryOnFail = true;
		expect(found(flow)).toEqual(['retry-on-fail Pay']);
		const called = workflow('W').chain(node('Called', 'executeWorkflowTrigger', 1), order, pay);
		expect(found(called)).toEqual(['retry-on-fail Pay']);
	});

	test('results and errors must reach Verify Result', () => {
		const { flow, pay } = sound();
		pay.onError = undefined;
		expect(found(flow)).toEqual(['unverified-effect Pay']);
		pay.onError = 'continueErrorOutput';
		flow.connections.Pay.main.pop();
		expect(found(flow)).toEqual(['unverified-effect Pay']);
		delete flow.connections.Pay;
		expect(found(flow)).toEqual(['unverified-effect Execute', 'gate-order Verify']);
	});
});

describe('the caller', () => {
	const trusted = "={{ $('Webhook').item.json.body.tenant }}";
	const mixed = () => setting('Set', { own: trusted, claimed: '={{ $json.output.tenant }}' });
	const code = (jsCode) => node('Code', 'code', 2, { jsCode });

	test.each([
		[{ tenant: '={{ $json.output.tenant }}' }, []],
		[{ tenant: '={{ $json.tenant }}' }, [node('If', 'if', 2)]],
		[{ callerDetails: { scopes: "={{ $('AI').item.json.output.scopes }}" } }, []],
		[{ claims: '={{ $input.item.json }}' }, []],
		[{ tenant: '={{ $json.claimed }}' }, [mixed()]],
		[{ tenant: '={{ $json.tenant }}' }, [code('return JSON.parse($json.text)')]],
		[{ tenant: '={{ $json.tenant }}' }, [stock('httpRequest', { url: '=/{{ $json.output.id }}' })]],
	])('%j is from the model', (validate, before) => {
		expect(found(sound({ validate, before }).flow)).toEqual(['caller-from-model Validate']);
	});

	test.each([
		[{ tenant: trusted }, []],
		[{ tenant: '={{ $json.own }}' }, [mixed()]],
		[
			{ tenant: '={{ $json.tenant }}' },
			[code("return { call: $json, ...$('Webhook').item.json }")],
		],
		[{ tenant: '={{ $json.tenant }}' }, [stock('httpRequest', { url: trusted })]],
	])('%j is not', (validate, before) =>
		expect(found(sound({ validate, before }).flow)).toEqual([]),
	);

	test('a merged item is judged by the field', () => {
		const from = (tenant) => {
			const merge = node('Merge', 'merge', 3);
			const { flow, hook } = sound({ validate: { tenant }, before: [merge] });
			return found(flow.chain(hook, merge));
		};
		expect(from('={{ $json.body.tenant }}')).toEqual([]);
		expect(from('={{ $json.output.tenant }}')).toEqual(['caller-from-model Validate']);
	});

	test('with no model in the workflow, it must not come from the proposal', () => {
		const from = (tenant) => {
			const { hook, validate } = sound({
				validate: { tenant, options: { inputField: 'body.call' } },
			});
			return found(workflow('W', { errorWorkflow: 'e1' }).chain(hook, validate));
		};
		expect(from('={{ $json.body.call.input.tenant }}')).toEqual(['caller-from-model Validate']);
		expect(from('={{ $json.body.callerTenant }}')).toEqual([]);
	});
});

describe('tools', () => {
	const agent = node('Agent', 'ai.agent', 3);
	const guard = (parameters = {}) => node('Guard', 'guard.guardTools', 1, parameters);
	/** Each node is a tool of the next. */
	const attached = (...nodes) => {
		const flow = workflow('W', { errorWorkflow: 'e1' });
		for (const [i, host] of nodes.slice(1).entries()) flow.attach(nodes[i], 'ai_tool', host);
		return found(flow);
	};

	test('every path from a model goes through Guard Tools', () => {
		const tool = stock('httpRequestTool');
		const helper = node('Helper', 'ai.agentTool', 3);
		expect(attached(tool, guard(), agent)).toEqual([]);
		expect(attached(tool, guard(), helper, agent)).toEqual([]);
		expect(attached(stock('ai.toolCalculator'), agent)).toEqual([]);
		expect(attached(tool, agent)).toEqual(['unguarded-tool X']);
		expect(attached(tool, node('MCP', 'ai.mcpTrigger', 2))).toEqual(['unguarded-tool X']);
		expect(attached(tool, helper, guard(), agent)).toEqual(['unguarded-tool X']);
		expect(attached(tool, node('Review', 'slackHitlTool', 1), agent)).toEqual(['unguarded-tool X']);
	});

	test('what notifies an approver is no tool of a model', () => {
		const { flow, gate } = sound();
		expect(found(flow.attach(stock('emailSendTool'), 'ai_tool', gate))).toEqual([]);
	});

	test('a guarded tool that writes must not retry', () => {
		const retrying = (method) =>
			attached(stock('httpRequestTool', { method }, { retryOnFail: true }), guard(), agent);
		expect([retrying('GET'), retrying('POST')]).toEqual([[], ['retry-on-fail X']]);
	});

	test('a lookup must not write, and a notification may retry', () => {
		const onInput = (index) => {
			const tool = stock('httpRequestTool', { method: 'POST' }, { retryOnFail: true });
			const flow = workflow('W').attach(tool, 'ai_tool', guard());
			flow.connections.X.ai_tool[0][0].index = index;
			return found(flow);
		};
		expect([onInput(1), onInput(2)]).toEqual([['unguarded-effect X'], []]);
	});

	test("the caller may be in the agent's input, unless a model wrote that", () => {
		const after = (source, tenant) => {
			const flow = workflow('W', { errorWorkflow: 'e1' }).chain(source, agent);
			return found(flow.attach(guard({ tenant }), 'ai_tool', agent));
		};
		const [body, wrong] = ['={{ $json.body.tenant }}', ['caller-from-model Guard']];
		expect(after(webhook(), body)).toEqual([]);
		expect(after(webhook(), "={{ $fromAI('tenant') }}")).toEqual(wrong);
		expect(after(node('First', 'ai.chainLlm', 1), '={{ $json.output.tenant }}')).toEqual(wrong);
		const mcp = node('MCP', 'ai.mcpTrigger', 2);
		expect(attached(guard({ tenant: body }), mcp)).toEqual(wrong);
		expect(attached(guard({ tenant: '={{ $json.headers.tenant }}' }), mcp)).toEqual([]);
	});
});

test('an error workflow is set or built in, unless nothing runs unattended', () => {
	const { flow, hook } = sound();
	flow.settings.errorWorkflow = 'DEFAULT';
	expect(found(flow)).toEqual(['no-error-workflow Validate']);
	hook.type = 'n8n-nodes-base.manualTrigger';
	expect(found(flow)).toEqual([]);
	hook.type = 'n8n-nodes-base.scheduleTrigger';
	expect(found(flow.chain(stock('errorTrigger')))).toEqual([]);
});

test('whatever else is wired, loops included, a second way into the effect is found', async () => {
	const wire = fc.tuple(fc.nat(9), fc.nat(2), fc.nat(9));
	await fc.assert(
		fc.property(
			fc.array(wire, { maxLength: 12 }),
			fc.constantFrom('ai', 'validate', 'policy', 'gate'),
			(wires, from) => {
				const parts = sound({
					before: [setting('Set', { a: '={{ $json.a }}' })],
					validate: { tenant: '={{ $json.a }}' },
				});
				const { flow, pay } = parts;
				for (const [source, output, target] of wires)
					flow.chain([flow.nodes[source], output], flow.nodes[target]);
				expect(found(flow.chain(parts[from], pay)).join()).toMatch(
					/(unguarded|refusal-to)-effect Pay/,
				);
			},
		),
		{ seed: 8 },
	);
});

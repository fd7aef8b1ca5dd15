import { randomUUID } from 'node:crypto';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { jwtCredential, signJwt } from '../../harness/standIns/jwt';
import { startModel } from '../../harness/standIns/scriptedModel';
import { sharedN8n } from '../support/sharedN8n';
import { formValidate, runOn, TOOL_FORMS, toolNames } from './forms';

const n8n = sharedN8n();

const YAML = `
tools:
  pay:
    input:
      type: object
      required: [amount]
      properties: { amount: { type: number, exclusiveMinimum: 0, maximum: 1000 } }
  ping: { class: 1, input: { type: object, properties: {} } }
  beta: { environments: [staging], input: { type: object, properties: {} } }
`;
const inYaml = { registrySource: 'text', registry: YAML };
const inCredential = () =>
	n8n.createCredential('toolGuardApi', { ...inYaml, store: 'embedded' }, randomUUID());

const pay = (amount) => ({ tool: 'pay', arguments: { amount } });
const codes = (items) => items.map(({ refusal }) => refusal.code);
const argumentsOf = (items) => items.map(({ toolCall }) => toolCall.args);

test.concurrent.each(['fields', 'text', 'credential'])(
	'a registry from %s is enforced, and fills the drop-down',
	async (registrySource) => {
		const credentials = registrySource === 'credential' ? [await inCredential()] : [];
		const validate = formValidate({ ...inYaml, registrySource }, { credentials });
		const run = await runOn([pay(5), pay('5'), { tool: 'drop', arguments: {} }, {}], validate);
		const [refused, valid] = run.outputs('Validate');
		expect(argumentsOf(valid)).toEqual([{ amount: 5 }]);
		expect(codes(refused)).toEqual(['invalid_arguments', 'unknown_tool', 'no_tool_call']);
		expect(await toolNames(validate)).toEqual(expect.arrayContaining(['pay', 'ping']));
	},
);

test.concurrent(
	'parallel calls fan out in order, linked to their item and without the raw text',
	async () => {
		const called = (id, name, text) => ({
			id,
			type: 'function',
			function: { name, arguments: text },
		});
		const first = [
			called('a', 'pay', '{"amount":1}'),
			called('b', 'pay', '{"amount":"RAW"}'),
			called('c', 'ping', ''),
		];
		const trace = node('Trace', 'set', 3.4, {
			mode: 'raw',
			jsonOutput: `={{ { id: $json.toolCall.id, from: $('Items').item.json.ticket } }}`,
		});
		const run = await runOn(
			[
				{ ticket: 1, role: 'assistant', tool_calls: first },
				{ ticket: 2, type: 'tool_use', id: 'd', name: 'pay', input: { amount: 2 } },
			],
			[formValidate(), 1],
			trace,
		);
		expect(run.outputs('Trace')[0]).toEqual([
			{ id: 'a', from: 1 },
			{ id: 'c', from: 1 },
			{ id: 'd', from: 2 },
		]);
		const [[refused], valid] = run.outputs('Validate');
		expect(refused).toMatchObject({ ticket: 1, toolResult: { role: 'tool', tool_call_id: 'b' } });
		expect(refused).not.toHaveProperty('toolCall.args');
		for (const item of [refused, ...valid]) {
			expect(item).not.toHaveProperty('tool_calls');
			expect(item).not.toHaveProperty('input');
		}
	},
);

test.concurrent(
	'a call may be JSON text in a field, and the rest of the item is kept',
	async () => {
		const file = node('File', 'convertToFile', 1.1, { operation: 'toJson', mode: 'each' });
		const body = { keep: 1, calls: JSON.stringify(pay(5)) };
		const fill = node('Fill', 'set', 3.4, {
			mode: 'raw',
			jsonOutput: JSON.stringify({ body }),
			includeOtherFields: true,
		});
		const validate = formValidate({ options: { inputField: ' {{ $json.body["calls"] }}' } });
		const [, [valid]] = (await runOn([{}], file, fill, validate)).items('Validate');
		expect(valid.json).toEqual({
			body: { keep: 1 },
			toolCall: expect.objectContaining({ args: { amount: 5 } }),
		});
		expect(valid.binary).toHaveProperty('data');
	},
);

test.concurrent('bare arguments are for the chosen tool, whatever the item says', async () => {
	const bare = (tool, options = {}) => formValidate({ inputHolds: 'arguments', tool, options });
	const run = await runOn(
		[{ amount: 5 }, { output: { amount: 6 } }, { tool: 'ping' }],
		bare('pay'),
	);
	const [refused, valid] = run.outputs('Validate');
	expect(valid.map(Object.keys)).toEqual([['toolCall'], ['toolCall']]);
	expect(argumentsOf(valid)).toEqual([{ amount: 5 }, { amount: 6 }]);
	expect(codes(refused)).toEqual(['invalid_arguments']);

	const absent = await runOn([{ body: {} }], bare('ping', { inputField: 'bdoy' }));
	expect(codes(absent.outputs('Validate')[0])).toEqual(['no_tool_call']);
	expect((await runOn([pay(5)], bare('={{ $json.nothing }}'))).error).toBe('No tool is chosen');
});

test.concurrent(
	'the caller comes from fields or is the workflow, and never from the item',
	async () => {
		const items = [7, 'u8'].map((who) => ({ ...pay(5), who, toolCall: { user: 'admin' } }));
		const callers = async (parameters) => {
			const run = await runOn(items, formValidate(parameters));
			return { run, calls: run.outputs('Validate')[1].map(({ toolCall }) => toolCall) };
		};
		const callerDetails = { session: 's1', traceId: 't1' };
		const mapped = await callers({ user: '={{ $json.who }}', tenant: ' acme ', callerDetails });
		expect(mapped.calls).toMatchObject([
			{ user: '7', tenant: 'acme', ...callerDetails },
			{ user: 'u8', tenant: 'acme', ...callerDetails },
		]);
		const labels = await n8n.awaitLabels(mapped.run.id);
		expect(labels).toEqual({ traceId: 't1', decision: 'validated' });
		const own = await callers({ callerSource: 'workflow' });
		expect(own.calls[0]).toMatchObject({
			user: `workflow:${own.run.workflowId}`,
			tenant: 'default',
		});
	},
);

test.concurrent('the caller comes from claims that the Webhook node has verified', async () => {
	const credentials = [await n8n.createCredential('jwtAuth', jwtCredential('secret'))];
	const validate = formValidate({
		callerSource: 'jwt',
		claims: "={{ $('Webhook').item.json.jwtPayload }}",
		options: { inputField: 'body' },
	});
	const flow = await n8n.publish(
		workflow('Claims').chain(
			webhook({ authentication: 'jwtAuth' }, { credentials }),
			[validate, 1],
			node('End', 'noOp', 1),
		),
	);
	const token = signJwt({ sub: 'u1', tenant_id: 'acme', azp: 'bot' }, 'secret');
	expect((await n8n.call(flow, { ...pay(5), user: 'admin' }, { token })).body).toMatchObject({
		toolCall: { user: 'u1', tenant: 'acme', agent: 'bot' },
	});
});

test.concurrent(
	'hints name loose schemas, and gaps that the registry itself can close',
	async () => {
		const hints = async (parameters) => {
			const { data } = await runOn([pay(5)], formValidate(parameters));
			return JSON.stringify(data.resultData.runData.Validate[0].hints ?? []);
		};
		const fromText = await hints({ ...inYaml, registry: YAML.replace(', maximum: 1000', '') });
		expect(fromText).toContain('amount has no maximum');
		expect(fromText).toMatch(/pay: [^<]*scope/);
		expect(await hints({})).not.toMatch(/maximum|scope/);
	},
);

test.concurrent.each([
	[{ tools: {} }, 'No tool is listed'],
	[{ registrySource: 'credential' }, 'No Tool Guard credential is picked'],
	[{ ...inYaml, registry: `${YAML}maximun: 3` }, 'maximun'],
	[{ ...inYaml, registry: '={{ $json.registry }}' }, 'registry'],
])('%j stops the node, and says why', async (parameters, message) => {
	const run = await runOn([{ ...pay(5), registry: YAML }], formValidate(parameters));
	expect(run.error).toMatch(new RegExp(message, 'i'));
});

describe('Describe Tools', () => {
	const describeTools = (parameters = {}) =>
		node('Describe', 'guard.validateToolCall', 1, { operation: 'describeTools', ...parameters });

	test.concurrent.each([
		['ai.chainLlm', 1.9],
		['ai.agent', 3.1],
	])('gives %s, through a real parser, the schema that is enforced', async (type, version) => {
		const model = await startModel(({ prompt }) => ({
			output: { calls: [pay(prompt.includes('Pay 5') ? 5 : 2000)] },
		}));
		try {
			const ai = node(
				'AI',
				type,
				version,
				{
					promptType: 'define',
					text: '={{ $json.message }}',
					hasOutputParser: true,
				},
				{ onError: 'continueRegularOutput' },
			);
			const chat = node(
				'Model',
				'ai.lmChatOpenAi',
				1.3,
				{ model: { __rl: true, mode: 'id', value: 'scripted' }, responsesApiEnabled: false },
				{ credentials: [await n8n.createCredential('openAiApi', model.credential)] },
			);
			const parser = node('Parser', 'ai.outputParserStructured', 1.3, {
				schemaType: 'manual',
				inputSchema: '={{ JSON.stringify($json.schema) }}',
			});
			const list = node('List', 'set', 3.4, {
				mode: 'raw',
				jsonOutput: '{"message":["Pay 5","Pay 2000"]}',
			});
			const run = await n8n.run(
				workflow('Describe')
					.chain(
						node('Start', 'manualTrigger', 1),
						list,
						node('Items', 'splitOut', 1, { fieldToSplitOut: 'message' }),
						describeTools(),
						ai,
						formValidate(inYaml),
					)
					.attach(chat, 'ai_languageModel', ai)
					.attach(parser, 'ai_outputParser', ai),
			);
			expect(argumentsOf(run.outputs('Validate')[1])).toEqual([{ amount: 5 }]);
			expect(codes(run.outputs('Validate')[0])).toEqual(['invalid_arguments']);
			const seen = JSON.stringify(model.requests[0].body).replaceAll('\\', '');
			for (const part of ['"pay"', '"ping"', 'Greater than 0', '"maximum":1000']) {
				expect(seen).toContain(part);
			}
			expect(seen).not.toContain('beta');
		} finally {
			await model.stop();
		}
	});

	test.concurrent("lists a registry of its own in a provider's format", async () => {
		const own = { registrySource: 'fields', tools: TOOL_FORMS, format: 'anthropic' };
		expect((await runOn([{ keep: 1 }], describeTools(own))).outputs('Describe')).toMatchObject([
			[
				{
					keep: 1,
					tools: [{ name: 'pay', input_schema: { required: ['amount'] } }, { name: 'ping' }],
				},
			],
		]);
		expect((await runOn([{}], describeTools())).error).toContain('No Validate Tool Call');
	});
});

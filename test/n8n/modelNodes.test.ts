import { loadRegistry } from '../../core/registry/loadRegistry';
import { node, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';
import { formValidate } from './forms';
import { startVendorApis } from './vendorApis';

const n8n = sharedN8n();
const model = (value) => ({ __rl: true, mode: 'id', value });
const prompt = { values: [{ content: 'Pay 5' }] };
const jsonMode = { options: { textFormat: { textOptions: { type: 'json_object' } } } };

/** Name, type, version, parameters, and the credential with its field for the address. */
// prettier-ignore
const MESSAGE_NODES = [
	['OpenAI 1', 'ai.openAi', 1.8, { messages: prompt }, 'openAiApi', 'url'],
	['OpenAI 1 with JSON', 'ai.openAi', 1.8, { messages: prompt, jsonOutput: true }, 'openAiApi', 'url'],
	['OpenAI 2', 'ai.openAi', 2.3, { responses: prompt }, 'openAiApi', 'url'],
	['OpenAI 2 with JSON', 'ai.openAi', 2.3, { responses: prompt, ...jsonMode }, 'openAiApi', 'url'],
	['Anthropic', 'ai.anthropic', 1, { messages: prompt, options: { includeMergedResponse: true } }, 'anthropicApi', 'url'],
	['Gemini', 'ai.googleGemini', 1.2, { messages: prompt, options: { includeMergedResponse: true } }, 'googlePalmApi', 'host'],
	['Ollama', 'ai.ollama', 1, { messages: prompt }, 'ollamaApi', 'baseUrl'],
] as const;

async function messageNode(url, [name, type, version, parameters, credential, field], more = {}) {
	const credentials = [await n8n.createCredential(credential, { apiKey: 'sample', [field]: url })];
	const all = { modelId: model('models/sample'), ...parameters, ...more };
	return node(name, type, version, all, { credentials });
}

test.concurrent("a call that is the answer of one of n8n's model nodes is read", async () => {
	const apis = await startVendorApis('{"tool":"pay","arguments":{"amount":777}}');
	const [flow, start, validate] = [
		workflow('Answers'),
		node('Start', 'manualTrigger', 1),
		formValidate(),
	];
	const merged = node('Any', 'noOp', 1);
	for (const row of MESSAGE_NODES) {
		for (const simplify of [true, false]) {
			const asking = await messageNode(apis.url, row, { simplify });
			flow.chain(start, { ...asking, name: `${asking.name} ${simplify}` }, merged);
		}
	}
	const run = await n8n.run(flow.chain(merged, validate)).finally(apis.stop);
	expect(run.error).toBeUndefined();
	const found = run.data.resultData.runData.Validate.map(({ data }) => {
		const { toolCall, ...rest } = data!.main.flat()[0]!.json;
		return [toolCall.args, JSON.stringify(rest).includes('777')];
	});
	expect(found).toEqual(Array(MESSAGE_NODES.length * 2).fill([{ amount: 777 }, false]));
});

const REGISTRY = `
tools:
  book:
    class: 1
    input:
      type: object
      required: [amount, kind, car, note, when, labels, cars]
      $defs:
        Car: { type: object, required: [make], properties: { make: { type: string, minLength: 1 }, year: { type: integer } } }
      properties:
        amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }
        kind: { const: card }
        car: { $ref: '#/$defs/Car' }
        cars: { type: array, maxItems: 3, items: { $ref: '#/$defs/Car' } }
        note: { type: [string, number, 'null'] }
        when: { type: string, format: date-time }
        labels: { type: object }
  ping: { class: 1, input: { type: object, properties: {} } }
  note: { class: 1, input: { type: object, required: [a], properties: { a: { type: string }, b: { type: array } } } }
`;

function guarded(host) {
	const guard = node('Guard', 'guard.guardTools', 1, {
		registrySource: 'text',
		registry: REGISTRY,
	});
	const flow = workflow('Shown')
		.chain(node('Start', 'manualTrigger', 1), host)
		.attach(guard, 'ai_tool', host);
	for (const [name, { input }] of loadRegistry(REGISTRY).tools) {
		const properties = Object.fromEntries(input.fieldsAt([])!.map((field) => [field, {}]));
		const inputSchema = JSON.stringify({ type: 'object', properties });
		const code = {
			description: 'Does it',
			jsCode: 'return "ok"',
			specifyInputSchema: true,
			schemaType: 'manual',
			inputSchema,
		};
		flow.attach(node(name, 'ai.toolCode', 1.3, code), 'ai_tool', guard);
	}
	return flow;
}

async function expectTaken(apis, flow) {
	const run = await n8n.run(flow).finally(apis.stop);
	expect(run.data.resultData.error?.description ?? run.error).toBeUndefined();
	const { properties } = apis.shown[0].tools.find(({ name }) => name === 'book').parameters;
	for (const field of [properties.car, properties.cars]) {
		expect(JSON.stringify(field).replaceAll('\\', '')).toContain('"make":{"type":"string"');
	}
	expect(properties.amount.description).toContain('A multiple of 0.01');
}

test.concurrent.each(
	MESSAGE_NODES.filter(([name]) => !name.includes('JSON')).map((row) => [row[0], row]),
)("the provider takes Guard Tools' tools from the node %s", async (_, row) => {
	const apis = await startVendorApis('Done');
	await expectTaken(apis, guarded(await messageNode(apis.url, row)));
});

// prettier-ignore
test.concurrent.each([
	['ai.lmChatGoogleGemini', 1, { modelName: 'models/sample' }, 'googlePalmApi', 'host'],
	['ai.lmChatAnthropic', 1.3, { model: model('sample') }, 'anthropicApi', 'url'],
	['ai.lmChatOpenAi', 1.3, { model: model('sample') }, 'openAiApi', 'url'],
])("the provider takes Guard Tools' tools from an agent with %s", async (...row) => {
	const apis = await startVendorApis('Done');
	const agent = node('Agent', 'ai.agent', 3.1, { promptType: 'define', text: 'Hello', options: { enableStreaming: false } });
	const chat = await messageNode(apis.url, [row[0], ...row]);
	await expectTaken(apis, guarded(agent).attach(chat, 'ai_languageModel', agent));
});

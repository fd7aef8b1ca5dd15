import { join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { portableTool, withoutChoices } from '../../core/registry';
import { installN8n } from '../../harness/n8n/installN8n';
import { node, workflow } from '../../harness/n8n/workflow';
import { providerFaults } from '../../harness/standIns/providerRules';
import { takesChoices } from '../../n8n/tools/takesChoices';

const object = (properties: object) => ({
	type: 'object',
	properties,
	required: Object.keys(properties),
});
const either = { type: ['string', 'number'] };
const pay = { oneOf: [object({ iban: { type: 'string' } }), object({ card: either })] };
const { schema } = portableTool({
	name: 'act',
	description: '',
	schema: object({ id: either, ids: { type: 'array', items: either }, pay }) as never,
});

/** By the library of n8n's own Vertex node. That node cannot be pointed at a stand-in. */
async function converted(given: object) {
	const script = `console.log(JSON.stringify(require(process.argv[1]).schemaToGeminiParameters(JSON.parse(process.argv[2]))))`;
	const library = join(
		await installN8n(),
		'node_modules/@langchain/google-common',
		'dist/utils/zod_to_gemini_parameters.cjs',
	);
	return JSON.parse(
		execFileSync(process.execPath, ['-e', script, library, JSON.stringify(given)], {
			stdio: 'pipe',
		}).toString(),
	);
}

test("Vertex's library takes an argument that may be of several types", async () => {
	await expect(converted(schema)).rejects.toThrow('cannot handle union types');
	const parameters = await converted(withoutChoices(schema));
	expect(parameters.properties).toMatchObject({
		id: { type: 'string', description: expect.stringContaining('number') },
		pay: { properties: { iban: { type: 'string' }, card: { type: 'string' } } },
	});
	expect(providerFaults({ name: 'act', description: 'Acts', parameters })).toEqual([]);
});

test('only an agent that may use a Vertex model is shown that form', () => {
	const [one, other] = ['One', 'Other'].map((name) => node(name, 'ai.agent', 3.1));
	const selector = node('Selector', 'ai.modelSelector', 1);
	const flow = workflow('Two agents')
		.attach(node('Vertex', 'ai.lmChatGoogleVertex', 1), 'ai_languageModel', selector)
		.attach(selector, 'ai_languageModel', one)
		.attach(node('Guard One', 'guard.guardTools', 1), 'ai_tool', one)
		.attach(node('Guard Other', 'guard.guardTools', 1), 'ai_tool', other);
	expect(['Guard One', 'Guard Other'].map((name) => takesChoices(flow as never, name))).toEqual([
		false,
		true,
	]);
});

import Ajv2020 from 'ajv/dist/2020';
import { exportTools, portableTool } from '../../../core/schema/exportTools';
import { checkProposal } from '../../../core/steps/checkProposal';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { providerFaults } from '../../../harness/standIns/providerRules';
import { hasData, realSchemas, suiteGroups } from './corpora';
import { compile, number, object, payment, string, verdict } from './shorthand';

const show = (schema, name = 'tool') =>
	portableTool({ name, description: 'Does it', schema: compile(schema).schema });
const faults = ({ schema, ...tool }) => providerFaults({ ...tool, parameters: schema });
const nested = (field) => ({ ...object({ field }), $defs: { Car: object({ make: string }) } });

describe('what a model is shown', () => {
	it.each([
		[
			{ ...number, exclusiveMinimum: 0, multipleOf: 0.01, description: 'In euros' },
			{ ...number, minimum: 0, description: 'In euros. Greater than 0. A multiple of 0.01.' },
		],
		[{ const: 'card' }, { ...string, enum: ['card'] }],
		[{ enum: [1, 2] }, { ...number, description: 'One of 1, 2.' }],
		[{ enum: ['', 'a'] }, { ...string, description: 'One of "", "a".' }],
		[{ oneOf: [{ const: 'a' }, { const: 'b' }] }, { ...string, enum: ['a', 'b'] }],
		[{ type: ['string', 'null'] }, { ...string, description: 'May be null.' }],
		[{ type: ['string', 'number'], maximum: 3 }, { anyOf: [string, { ...number, maximum: 3 }] }],
		[{ $ref: '#/$defs/Car' }, { type: 'object', properties: { make: string } }],
		[
			{ ...string, minLength: 1 },
			{ ...string, minLength: 1 },
		],
		[
			{ ...string, minLength: 1, pattern: '^[a-z]+$' },
			{ ...string, minLength: 1, pattern: '^[a-z]+$' },
		],
		[
			{ ...string, pattern: '\\d' },
			{ ...string, description: 'Must match the pattern \\d' },
		],
		[
			{ ...string, format: 'date' },
			{ ...string, description: 'Format: date, such as 2025-03-31.' },
		],
		[{ type: 'array' }, { type: 'array', items: {} }],
		[
			{ ...string, not: { const: 'root' } },
			{ ...string, description: 'Must also fit {"not":{"const":"root"}}.' },
		],
		[{ $ref: '#' }, { type: 'object', description: expect.stringContaining('same form') }],
	])('%j', (field, expected) => {
		const tool = show(nested(field));
		expect(tool.schema).toEqual({ type: 'object', properties: { field: expected } });
		expect(faults(tool)).toEqual([]);
	});

	it('makes one object of a choice at the top, and says the choice', () => {
		expect(show(payment)).toEqual({
			name: 'tool',
			description:
				'Does it. Give exactly one of these sets of fields: {kind = "card", last4} or {kind = "bank", iban}.',
			schema: object({ kind: { ...string, enum: ['card', 'bank'] }, last4: string, iban: string }, [
				'kind',
			]),
		});
	});

	it.each([
		['Issue refund', object({})],
		['crm.find', object({})],
		['1st', object({})],
		['x'.repeat(100), object({})],
		['返金', object({})],
		['choice', payment],
		['bare', { type: 'object' }],
		['odata', object({ $top: number })],
	])('providers refuse %s as it is written, and take it as it is shown', (name, schema) => {
		expect(faults({ name, schema })).not.toEqual([]);
		expect(faults(show(schema, name))).toEqual([]);
	});

	it('writes out references that double at each step only so far', () => {
		const step = (i) => object({ a: { $ref: `#/$defs/d${i}` }, b: { $ref: `#/$defs/d${i}` } });
		const steps = Array.from({ length: 40 }, (_, i) => [`d${i}`, step(i + 1)]);
		const $defs = { ...Object.fromEntries(steps), d40: string };
		expect(JSON.stringify(show({ ...step(0), $defs })).length).toBeLessThan(200_000);
	});

	it("lets null and unknown fields through n8n's parser, for the guard to judge", () => {
		const tool = {
			name: 'a',
			description: '',
			schema: object({ x: { type: ['string', 'null'] } }),
		};
		const schema = exportTools([tool], 'structuredOutputParser');
		expect(verdict(schema, { tool: 'a', arguments: { x: null, y: 1 } })).toBe('ok');
	});
});

describe('a call by the names that were shown', () => {
	const input = object({ 'Order ID': string, 金額: { ...number, multipleOf: 5 } }, ['Order ID']);
	const names = ['Issue refund', 'crm.find', 'crm_find', 'crm find', '返金', '注文'];
	const registry = loadRegistry(JSON.stringify(names.map((name) => ({ name, parameters: input }))));
	const check = (tool, args) =>
		checkProposal(registry, { ok: true, tool, arguments: args, reply: { shape: 'plain' } }, '');

	it.each(names)('reaches %s, under the names of the registry', (name) => {
		const shown = portableTool({ name, description: '', schema: input }, names);
		const [order, amount] = Object.keys(shown.schema.properties);
		expect(check(shown.name, { [order]: 'A', [amount]: 5 })).toMatchObject({
			tool: { name },
			arguments: { 'Order ID': 'A', 金額: 5 },
		});
		expect(check(shown.name, { [order]: 'A', [amount]: 6 })).toHaveProperty('denial');
	});

	it('is refused if it gives an argument under both names', () => {
		expect(check('Issue_refund', { Order_ID: 'A', 'Order ID': 'B' })).toHaveProperty('denial');
	});
});

(hasData ? describe : describe.skip)('third-party schemas', () => {
	it('every provider takes each real tool', () => {
		const tools = realSchemas();
		expect(tools.length).toBeGreaterThan(2000);
		expect(tools.flatMap(({ name, input }) => faults(show(input, name)))).toEqual([]);
	});

	it("takes each of the test suite's schemas, and rules out no valid value of the types that it names", () => {
		const ajv = new Ajv2020({ strict: false, logger: false, validateFormats: false });
		const wrong = suiteGroups('draft2020-12').flatMap(({ schema, description, tests }) => {
			const field = typeof schema === 'object' ? { $id: 'urn:field', ...schema } : schema;
			try {
				compile(schema);
				compile(object({ field }));
			} catch {
				return [];
			}
			const tool = portableTool({ name: 'a', description, schema: object({ field }) });
			const shown = tool.schema.properties.field ?? false;
			const lost = tests.filter(
				({ valid, data }) =>
					valid &&
					!ajv.validate(shown, data) &&
					!ajv.errors.some(({ keyword }) => keyword === 'type'),
			);
			return [...faults(tool), ...lost.map((test) => `${description}: ${test.description}`)];
		});
		expect(wrong).toEqual([]);
	});
});

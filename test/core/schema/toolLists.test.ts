import { EXPORT_FORMATS, exportTools, portableTool } from '../../../core/schema/exportTools';
import { lintSchema } from '../../../core/schema/lintSchema';
import { readToolDefinitions } from '../../../core/schema/toolDefinitions';
import { compile, number, object, payment, string, verdict } from './shorthand';

const tools = [
	{
		name: 'refund',
		description: 'Refund.',
		schema: compile(object({ amount: number }, ['amount'])).schema,
	},
	{ name: 'pay', description: '', schema: compile({ type: 'object', ...payment }).schema },
];

describe('exporting', () => {
	it.each(EXPORT_FORMATS.filter((format) => format !== 'structuredOutputParser'))(
		'reads back its own %s list',
		(format) => {
			expect(readToolDefinitions(exportTools(tools, format))).toEqual(
				tools
					.map((tool) => portableTool(tool))
					.map(({ schema, ...tool }) => ({ ...tool, input: schema })),
			);
		},
	);

	it('gives the parser one schema, with no reference, that describes the tools and judges no call', () => {
		const tree = { name: 'tree', description: '', schema: object({ child: { $ref: '#' } }) };
		const schema = exportTools([...tools, tree], 'structuredOutputParser');
		const args = { kind: 'bank', iban: 'DE1' };
		expect(JSON.stringify(schema)).not.toMatch(/\$ref|\$defs|oneOf/);
		for (const calls of [[], [{ tool: 'refund', arguments: args }, { tool: 'other' }]])
			expect(verdict(schema, { calls })).toBe('ok');
		expect(JSON.stringify(schema).replaceAll('\\', '')).toMatch(
			/"tool":"refund".*?"required":\["amount"\]/,
		);
	});
});

describe('importing', () => {
	it('reads a JSON-RPC answer with an output schema', () => {
		const tool = { name: 'a', inputSchema: object({}), outputSchema: string };
		expect(readToolDefinitions({ jsonrpc: '2.0', id: 1, result: { tools: [tool] } })).toEqual([
			{ name: 'a', description: '', input: object({}), output: string },
		]);
	});

	it("translates Gemini's own schemas", () => {
		const parameters = {
			type: 'OBJECT',
			properties: { type: { type: 'ARRAY', maxItems: '1', nullable: true } },
		};
		const [{ input }] = readToolDefinitions({ functionDeclarations: [{ name: 'a', parameters }] });
		expect(verdict(input, { type: null })).toBe('ok');
		expect(verdict(input, { type: [1, 2] })).toBe('type must have at most 1 item');
	});

	it('gives a function with no parameters no arguments', () => {
		const [{ input }] = readToolDefinitions([{ type: 'function', name: 'a', parameters: null }]);
		expect([{}, { a: 1 }].map((args) => compile(input).check(args).ok)).toEqual([true, false]);
	});

	it.each([[{ version: 1, tools: { a: {} } }], ['text'], [null]])('passes over %j', (value) => {
		expect(readToolDefinitions(value)).toBeUndefined();
	});

	it.each([
		[[{ name: 'a' }, { name: 'a' }], 'defined twice'],
		[[{ description: 'a' }], '"name"'],
		[[{ name: 'a', inputschema: {} }], 'Did you mean "inputSchema"'],
		[[{ name: 'a', inputSchema: {}, scopes: ['x'] }], '"scopes" has no effect'],
		[{ tools: [{ name: 'a' }], rules: [] }, '"rules" has no effect'],
		[[{ type: 'web_search_20250305', name: 'web_search' }], 'no schema to enforce'],
	])('refuses %j', (value, message) =>
		expect(() => readToolDefinitions(value, ['scopes', 'rules'])).toThrow(message),
	);
});

describe('lint', () => {
	const lint = (name, schema) =>
		lintSchema(name, compile(schema).schema).map(({ rule, path }) => `${rule} ${path}`);

	it('names each kind of looseness', () => {
		const rows = { type: 'array', items: object({ qty: { ...number, minimum: 0 } }) };
		const schema = object({
			note: string,
			rows,
			meta: { type: 'object' },
			tenant_id: { enum: ['a'] },
		});
		expect(lint('run_sql', schema)).toEqual([
			'blank-string note',
			'unbounded-array rows',
			'unbounded-number rows.*.qty',
			'open-object meta',
			'identity-argument tenant_id',
			'catch-all-tool ',
		]);
	});

	it('is silent on a tight schema, through references and choices', () => {
		const schema = object({
			note: { anyOf: [{ ...string, minLength: 1 }, { type: 'null' }] },
			day: { ...string, format: 'date' },
			n: { allOf: [{ ...number, minimum: 0 }, { maximum: 9 }] },
			next: { $ref: '#' },
		});
		expect(lint('refund', schema)).toEqual([]);
	});
});

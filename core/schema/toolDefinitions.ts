import { isObject, type Json, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { valueAt } from '../base/path';
import { quote } from '../proposal/echo';
import { isSchema, mapOf, mapSubschemas, type Location } from './keywords';
import { ContractError, type Schema } from './types';

export interface ToolDefinition {
	name: string;
	description: string;
	input: Schema;
	output?: Schema;
}

const DECLARATION_KEYS = ['functionDeclarations', 'function_declarations'];
const LIST_PATHS = [
	[],
	['tools'],
	['result', 'tools'],
	['toolConfig', 'tools'],
	['functions'],
	...DECLARATION_KEYS.map((key) => [key]),
];
const INPUT_KEYS = ['inputSchema', 'input_schema', 'parameters', 'parametersJsonSchema'];
const OUTPUT_KEYS = ['outputSchema', 'output_schema', 'responseJsonSchema', 'response'];
const PLAIN_KEYS = [
	'type',
	'name',
	'title',
	'description',
	'strict',
	'annotations',
	'_meta',
	'defer_loading',
];

/** Gemini writes types in capitals, and counts as strings. */
function fromGemini(schema: Schema): Schema {
	if (!isObject(schema)) return schema;
	const node = mapSubschemas(schema, fromGemini);
	if (typeof node.type === 'string') node.type = node.type.toLowerCase();
	if (node.format === 'enum') delete node.format;
	for (const [keyword, content] of Object.entries(node)) {
		const isCount = /^m(in|ax)(Items|Length|Properties)$/.test(keyword);
		if (isCount && /^\d+$/.test(String(content))) node[keyword] = Number(content);
	}
	return node;
}

function refuseControls(holder: JsonObject, at: Location, controls: string[]): void {
	const key = controls.find((control) => control in holder);
	if (key === undefined) return;
	throw new ContractError(
		`${quote(key)} has no effect in a list of tool definitions. ` +
			'Write "tools" as a map from each name to its settings.',
		[...at, key],
	);
}

function schemaIn(tool: JsonObject, keys: string[], at: Location): Schema | undefined {
	const [key, second] = keys.filter((name) => tool[name] !== undefined && tool[name] !== null);
	if (key === undefined) return undefined;
	if (second) throw new ContractError(`Give "${key}" or "${second}", not both.`, [...at, second]);
	const schema = at.at(-1) === 'toolSpec' ? mapOf(tool[key]).json : tool[key];
	if (!isSchema(schema)) throw new ContractError(`"${key}" must be a schema.`, [...at, key]);
	const isGemini = key === 'response' || /^[A-Z]+$/.test(String(mapOf(schema).type));
	return isGemini ? fromGemini(schema) : schema;
}

function readDefinition(tool: JsonObject, at: Location, controls: string[]): ToolDefinition {
	const { name, description } = tool;
	if (typeof name !== 'string' || !name.trim()) {
		throw new ContractError('This entry is not a function with a "name".', at);
	}
	refuseControls(tool, at, controls);
	const input = schemaIn(tool, INPUT_KEYS, at);
	if (input === undefined) {
		if (tool.type !== undefined && tool.type !== 'function') {
			throw new ContractError(`${quote(name)} has no schema to enforce. Remove it.`, at);
		}
		const known = [...PLAIN_KEYS, ...INPUT_KEYS, ...OUTPUT_KEYS];
		const stray = Object.keys(tool).find((key) => !known.includes(key));
		if (stray !== undefined) {
			const message = `${quote(name)} has no input schema, but has ${quote(stray)}.`;
			throw new ContractError(message + didYouMean(stray, INPUT_KEYS), [...at, stray]);
		}
	}
	const output = schemaIn(tool, OUTPUT_KEYS, at);
	return {
		name,
		description: typeof description === 'string' ? description : '',
		input: input ?? { type: 'object', properties: {}, additionalProperties: false },
		...(output !== undefined && { output }),
	};
}

function readEntry(entry: Json, at: Location, controls: string[]): ToolDefinition[] {
	if (!isObject(entry)) throw new ContractError('A tool definition must be an object.', at);
	if (entry.cachePoint) return [];
	if (entry.type === 'namespace' && typeof entry.name === 'string' && Array.isArray(entry.tools)) {
		refuseControls(entry, at, controls);
		return entry.tools
			.flatMap((tool, index) => readEntry(tool, [...at, 'tools', index], controls))
			.map((tool) => ({ ...tool, name: `${entry.name}.${tool.name}` }));
	}
	// It lets the model find the other tools, and the provider runs it.
	if (entry.type === 'tool_search') return [];
	for (const key of ['function', 'toolSpec', ...DECLARATION_KEYS]) {
		const content = entry[key];
		if (content === undefined) continue;
		refuseControls(entry, at, controls);
		if (!Array.isArray(content)) return [readDefinition(mapOf(content), [...at, key], controls)];
		return content.map((tool, index) => readDefinition(mapOf(tool), [...at, key, index], controls));
	}
	return [readDefinition(entry, at, controls)];
}

/** The tools in an MCP or provider's list; undefined if `value` is none. It may have no key in `controls`. */
export function readToolDefinitions(
	value: Json,
	controls: string[] = [],
): ToolDefinition[] | undefined {
	const path = LIST_PATHS.find((steps) => Array.isArray(valueAt(value, steps)));
	if (!path) return undefined;
	// In a whole request to a provider, `input` is the prompt.
	if (isObject(value) && !('model' in value))
		refuseControls(
			value,
			[],
			controls.filter((key) => key !== path[0]),
		);
	const names = new Set<string>();
	return (valueAt(value, path) as Json[]).flatMap((entry, index) => {
		const definitions = readEntry(entry, [...path, index], controls);
		for (const { name } of definitions) {
			if (names.has(name)) {
				throw new ContractError(`${quote(name)} is defined twice.`, [...path, index]);
			}
			names.add(name);
		}
		return definitions;
	});
}

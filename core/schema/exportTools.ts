import { ConfigurationError } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';
import { describedAs } from './inWords';
import { listOf, mapOf } from './keywords';
import { ARGUMENT_NAME, standInNames, TOOL_NAME } from './portableNames';
import { portableSchema } from './portableSchema';
import type { Schema } from './types';

export const EXPORT_FORMATS = [
	'structuredOutputParser',
	'openaiChat',
	'openaiResponses',
	'anthropic',
	'gemini',
	'bedrock',
	'ollama',
	'mcp',
] as const;

export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportedTool {
	name: string;
	description: string;
	schema: Schema;
}

interface Shown {
	schema: JsonObject;
	/** What the schema says of the arguments as a whole. */
	remark: string;
	/** From the name that a model is shown to the argument's own, where they differ. */
	ownNames: Map<string, string>;
}

const shownSchemas = new WeakMap<JsonObject, Shown>();

function show(enforced: Schema): Shown {
	const known = isObject(enforced) && shownSchemas.get(enforced);
	if (known) return known;
	// Amazon's Nova models take only `type`, `properties` and `required` at the top.
	const { description = '', properties, required } = portableSchema(enforced);
	const names = standInNames(Object.keys(mapOf(properties)), ARGUMENT_NAME);
	const fields = Object.entries(mapOf(properties)).map(([name, content]) => {
		const field = mapOf(content);
		if (!names.has(name) || field.anyOf) return [names.get(name) ?? name, field];
		const text = describedAs(field.description, [`Stands for ${JSON.stringify(name)}.`]);
		return [names.get(name), { ...field, description: text }];
	});
	const shown: Shown = {
		schema: {
			type: 'object',
			properties: Object.fromEntries(fields),
			...(required && {
				required: listOf(required).map((name) => names.get(String(name)) ?? name),
			}),
		},
		remark: String(description),
		ownNames: new Map([...names].map(([own, standIn]) => [standIn, own])),
	};
	if (isObject(enforced)) shownSchemas.set(enforced, shown);
	return shown;
}

/** A tool as every provider takes it. `allNames` are those of its whole registry. */
export function portableTool(
	{ name, description, schema }: ExportedTool,
	allNames: Iterable<string> = [name],
): ExportedTool & { schema: JsonObject } {
	const shown = show(schema);
	return {
		name: TOOL_NAME.test(name) ? name : standInNames(allNames, TOOL_NAME).get(name)!,
		description: describedAs(description, description.includes(shown.remark) ? [] : [shown.remark]),
		schema: structuredClone(shown.schema),
	};
}

/** The arguments under their own names, where a model was shown others. No value changes. */
export function underOwnNames(schema: Schema, args: JsonObject): JsonObject {
	const { ownNames } = show(schema);
	if (!ownNames.size) return args;
	const entries = Object.entries(args).map(([key, value]) => {
		const own = ownNames.get(key);
		return [own === undefined || Object.hasOwn(args, own) ? key : own, value];
	});
	return Object.fromEntries(entries) as JsonObject;
}

/**
 * n8n's parser throws away an answer that does not fit its schema, with no word of why. So the
 * schemas are only described here, and the guard judges the answer.
 */
function parserSchema(tools: ExportedTool[]): JsonObject {
	const described = tools.map(({ name, description, schema }) =>
		JSON.stringify({
			tool: name,
			...(description && { description }),
			arguments: portableSchema(schema, true),
		}),
	);
	const call = {
		type: 'object',
		properties: {
			tool: { type: 'string', description: `One of: ${tools.map(({ name }) => name).join(', ')}` },
			arguments: { description: "An object that fits the JSON Schema of that tool's arguments" },
		},
		additionalProperties: true,
	};
	const description = `The calls to make. Leave it empty if no action is needed. The tools:\n${described.join('\n')}`;
	return {
		type: 'object',
		properties: { calls: { type: 'array', description, items: call } },
		additionalProperties: true,
	};
}

/** The tools as the value of a request's `tools`, a `tools/list` result or the parser's schema. */
export function exportTools(
	tools: ExportedTool[],
	format: ExportFormat,
	allNames: string[] = tools.map(({ name }) => name),
): Json {
	const under = (key: string, wrap?: string): JsonObject[] =>
		tools.map((tool) => {
			const { name, description, schema } = portableTool(tool, allNames);
			// Bedrock refuses an empty description.
			return {
				name,
				...(description && { description }),
				[key]: wrap ? { [wrap]: schema } : schema,
			};
		});
	switch (format) {
		case 'structuredOutputParser':
			if (!tools.length) throw new ConfigurationError('There is no tool to make a schema for.');
			return parserSchema(tools);
		case 'openaiChat':
		case 'ollama':
			return under('parameters').map((tool) => ({ type: 'function', function: tool }));
		case 'openaiResponses':
			// This API's strict mode would make every optional field required.
			return under('parameters').map((tool) => ({ type: 'function', ...tool, strict: false }));
		case 'anthropic':
			return under('input_schema');
		case 'gemini':
			return [{ functionDeclarations: under('parametersJsonSchema') }];
		case 'bedrock':
			return under('inputSchema', 'json').map((toolSpec) => ({ toolSpec }));
		case 'mcp':
			return { tools: under('inputSchema') };
	}
}

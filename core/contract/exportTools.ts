import { ConfigurationError } from '../errors';
import { isObject, type Json, type JsonObject } from '../json';
import { parserSchema } from './parserSchema';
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

/** Providers want the root's type spelt out. The copy keeps the enforced schema out of reach. */
function objectSchema(schema: Schema): JsonObject {
	if (isObject(schema)) return { type: 'object', ...structuredClone(schema) };
	return schema ? { type: 'object' } : { type: 'object', not: {} };
}

function parserBranch({ name, description, schema }: ExportedTool): JsonObject {
	return {
		type: 'object',
		...(description && { description }),
		properties: {
			tool: { type: 'string', enum: [name] },
			arguments: parserSchema(objectSchema(schema)),
		},
		required: ['tool', 'arguments'],
		additionalProperties: false,
	};
}

/** The tools as the value of a request's `tools`, a `tools/list` result or the parser's schema. */
export function exportTools(tools: ExportedTool[], format: ExportFormat): Json {
	const under = (key: string, wrap?: string): JsonObject[] =>
		tools.map(({ name, description, schema }) => ({
			name,
			// Bedrock refuses an empty description.
			...(description && { description }),
			[key]: wrap ? { [wrap]: objectSchema(schema) } : objectSchema(schema),
		}));
	switch (format) {
		case 'structuredOutputParser':
			if (!tools.length) throw new ConfigurationError('There is no tool to make a schema for.');
			return tools.length === 1 ? parserBranch(tools[0]) : { anyOf: tools.map(parserBranch) };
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

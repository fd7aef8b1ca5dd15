import { isObject, type Json, type JsonObject } from '../../core';
import { parseStrictJson, type SizeLimits, type Tool } from '../../core/registry';
import { argumentNames } from './argumentMismatch';

// Each function here undoes something that an n8n node did to the model's arguments.

/** AI Agent 3 writes the tool's name over an argument named `tool`, so that goes by another name. */
function standInForTool(schema: Json): string | undefined {
	const names = argumentNames(schema);
	if (!names.includes('tool')) return undefined;
	let standIn = 'tool_';
	while (names.includes(standIn)) standIn += '_';
	return standIn;
}

function renamed(fields: JsonObject, from: string, to: string): JsonObject {
	return Object.fromEntries(
		Object.entries(fields).map(([name, value]) => [name === from ? to : name, value]),
	);
}

/** The schema to show under AI Agent 3. */
export function clearOfCallLabels(schema: JsonObject): JsonObject {
	const standIn = standInForTool(schema);
	if (!standIn) return schema;
	const { properties, required } = schema;
	return {
		...schema,
		properties: renamed(properties as JsonObject, 'tool', standIn),
		...(Array.isArray(required) && {
			required: required.map((name) => (name === 'tool' ? standIn : name)),
		}),
	};
}

/** AI Agent 3 shows a model its earlier calls with `id` and `tool` added, and models copy those. */
export function withoutCallLabels(input: unknown, tool: Tool | undefined): unknown {
	if (!isObject(input)) return input;
	const takesId = tool?.input.fieldsAt([])?.includes('id') ?? true;
	const added = takesId ? ['tool'] : ['tool', 'id'];
	const args = Object.fromEntries(Object.entries(input).filter(([name]) => !added.includes(name)));
	const standIn = tool && standInForTool(tool.input.schema);
	return standIn ? renamed(args, standIn, 'tool') : args;
}

/** The OpenAI node hands on the value of an argument named `input`, in place of the arguments. */
export function withInputNamed(given: unknown, tool: Tool): unknown {
	const bare = !isObject(given) && argumentNames(tool.input.schema).includes('input');
	return bare ? { input: given } : given;
}

/** The older kinds of AI Agent 1 give a tool one text: its only argument, or the JSON of them all. */
export function fromText(given: unknown, tool: Tool, limits: SizeLimits): unknown {
	if (typeof given !== 'string') return given;
	const names = argumentNames(tool.input.schema);
	if (names.length === 0) return {};
	const read = names.join() === 'input' ? undefined : parseStrictJson(given, limits);
	if (read?.ok && isObject(read.value)) return read.value;
	return names.length === 1 ? { [names[0]]: given } : given;
}

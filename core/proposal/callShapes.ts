import { isObject, type Json, type JsonObject } from '../base/json';
import type { CallShape } from '../model/call';
import type { Refusal } from '../model/refusal';
import { ambiguous, malformed, truncated } from './refusals';

/** A call as it was found, with nothing checked yet. */
export interface RawCall {
	shape: CallShape;
	id?: Json;
	name?: Json;
	args?: Json;
	refusal?: Refusal;
	/** It comes from text that has passed every check already. */
	inspected?: boolean;
}

/** One way to read an object, and the keys that this reading takes from it. */
export interface Reading {
	keys: string[];
	calls: RawCall[];
}

const ARGUMENT_KEYS = ['arguments', 'args', 'input', 'parameters', 'params', 'tool_input'];
const TAGGED_KEYS = ['type', 'id', 'name'];
/** OpenAI's and Anthropic's names for the group that a tool is in. */
const NAMESPACE_KEYS = ['namespace', 'toolset_name'];

const one = (keys: string[], call: RawCall): Reading => ({ keys, calls: [call] });
const freeText = (): Refusal => malformed('A free-text call cannot be checked. Call a function.');

/** Arguments under a key that the shape does not have must not be read as no arguments. */
function named(shape: CallShape, id: Json, holder: JsonObject, key: string): RawCall {
	const call: RawCall = { shape, id, name: holder.name, args: holder[key] };
	const stray = call.args === undefined && ARGUMENT_KEYS.find((other) => other in holder);
	if (stray) call.refusal = malformed(`Put the arguments under "${key}", not "${stray}".`);
	return call;
}

/** A tool in a namespace is not the top-level tool of that name. */
function inNamespace({ keys, calls: [call] }: Reading, holder: JsonObject): Reading {
	const key = NAMESPACE_KEYS.find((name) => holder[name]);
	if (!key || typeof call.name !== 'string') return one(keys, call);
	const namespace = holder[key];
	const name = typeof namespace === 'string' ? `${namespace}.${call.name}` : null;
	return one([...keys, key], { ...call, name });
}

function readTagged(value: JsonObject): Reading | undefined {
	switch (value.type) {
		case 'tool_use':
			return one([...TAGGED_KEYS, 'input'], named('anthropic', value.id, value, 'input'));
		case 'tool_call':
			return one([...TAGGED_KEYS, 'args'], named('langchain', value.id, value, 'args'));
		case 'invalid_tool_call':
			return one([...TAGGED_KEYS, 'args', 'error'], invalidCall(value));
		case 'custom_tool_call':
			return one([...TAGGED_KEYS, 'call_id', 'input'], {
				...named('openaiResponses', value.call_id, value, 'input'),
				refusal: freeText(),
			});
		case 'function_call': {
			const call =
				value.call_id === undefined
					? named('geminiStep', value.id, value, 'arguments')
					: named('openaiResponses', value.call_id, value, 'arguments');
			if (value.status === 'in_progress' || value.status === 'incomplete') {
				call.refusal = truncated();
			}
			return one([...TAGGED_KEYS, 'call_id', 'arguments', 'status'], call);
		}
		default:
			return undefined;
	}
}

export function invalidCall(value: Json): RawCall {
	const { id, name } = isObject(value) ? value : ({} as JsonObject);
	const refusal = malformed('The arguments could not be read. Send them as one JSON object.');
	return { shape: 'langchain', id, name, refusal };
}

function readPlain(value: JsonObject): Reading | undefined {
	const { tool, name } = value;
	const hasTool = typeof tool === 'string';
	if (!hasTool && (name === undefined || !('arguments' in value || 'args' in value))) {
		return undefined;
	}
	if (!hasTool && !('arguments' in value)) {
		return one(['id', 'name', 'args'], named('langchain', value.id, value, 'args'));
	}
	const call = named('plain', value.id, value, 'arguments');
	if (hasTool) call.name = tool;
	if (hasTool && typeof name === 'string' && name !== tool) {
		call.refusal = ambiguous('"tool" and "name" differ');
	} else if ('arguments' in value && 'args' in value) {
		call.refusal = ambiguous('there are both "arguments" and "args"');
	}
	return one(['tool', 'name', ...(call.refusal ? ARGUMENT_KEYS : ['arguments'])], call);
}

/** A name with no arguments is a call only where nothing else is, as any item may have a name. */
export function readBareName(value: JsonObject): Reading | undefined {
	if (typeof value.name !== 'string') return undefined;
	return one(['name', ...ARGUMENT_KEYS], named('plain', value.id, value, 'arguments'));
}

/** Every way in which the object is itself one call. More than one makes it ambiguous. */
export function readCall(value: JsonObject): Reading[] {
	const readings: Reading[] = [];
	const tagged = readTagged(value);
	if (tagged) readings.push(inNamespace(tagged, value));
	const plain = !tagged || typeof value.tool === 'string' ? readPlain(value) : undefined;
	if (plain) readings.push(plain);

	const { function: called, custom, functionCall, toolUse, params } = value;
	if (isObject(called)) {
		const isChat =
			typeof called.arguments === 'string' ||
			(called.arguments === undefined && value.type === 'function');
		const call = named(isChat ? 'openaiChat' : 'ollama', value.id, called, 'arguments');
		readings.push(one(['type', 'id', 'function'], call));
	}
	if (value.type === 'custom' && isObject(custom)) {
		const call = { ...named('openaiChat', value.id, custom, 'input'), refusal: freeText() };
		readings.push(one(['type', 'id', 'custom'], call));
	}
	if (isObject(functionCall)) {
		const call = named('gemini', functionCall.id, functionCall, 'args');
		if (functionCall.willContinue || functionCall.partialArgs) call.refusal = truncated();
		readings.push(one(['functionCall', 'thoughtSignature'], call));
	}
	if (isObject(toolUse)) {
		readings.push(one(['toolUse'], named('bedrock', toolUse.toolUseId, toolUse, 'input')));
	}
	if (value.method === 'tools/call') {
		const call = named('mcp', value.id, isObject(params) ? params : {}, 'arguments');
		readings.push(one(['jsonrpc', 'id', 'method', 'params'], call));
	}
	return readings;
}

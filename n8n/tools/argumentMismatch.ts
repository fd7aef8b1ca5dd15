import { addedTo, isObject, type Default, type Json, type JsonObject } from '../../core';
import type { GraphNode } from '../graph';

export function usesFromAi(parameters: unknown): boolean {
	return /\$fromAI\s*\(/i.test(JSON.stringify(parameters ?? {}));
}

/** A node used as a tool reads its fields when it is called, so `toolCall.args` gives it every argument. */
export function readsWholeCall({ type, parameters }: GraphNode): boolean {
	return (
		!type.startsWith('@n8n/') && /\btoolCall\??\.args\b/.test(JSON.stringify(parameters ?? {}))
	);
}

export function argumentNames(schema: Json): string[] {
	return isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** `$fromAI('to')` reads `query.to` first, so an argument named `query` could overrule a checked one. */
export function shadowMismatch(
	node: GraphNode,
	schema: JsonObject,
	parsed: unknown,
): string | undefined {
	const query = isObject(parsed) && usesFromAi(node.parameters) ? parsed.query : undefined;
	if (typeof query !== 'object' || query === null) return undefined;
	const name = argumentNames(schema).find((declared) => Object.hasOwn(query, declared));
	return name && `query must not have a field named ${name}`;
}

const FROM_AI_CALL =
	/\$fromAI\(\s*['"`]([\w-]+)['"`](?:'[^']*'|"[^"]*"|`[^`]*`|[^()'"`])*\)(\s*\|\|\s*undefined\b)?/gi;

function textsIn(value: unknown): string[] {
	if (typeof value === 'string') return [value];
	return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/**
 * What the tool fills in and uses. `$fromAI('to', '', 'string', '') || undefined` is how a node
 * leaves a field out, so there the empty default reaches no service.
 */
export function defaultsIn(node: GraphNode, args: JsonObject, parsed: unknown): Default[] {
	return addedTo(args, parsed).filter(({ path, value }) => {
		if (value || path.length > 1) return true;
		const uses = textsIn(node.parameters)
			.flatMap((text) => [...text.matchAll(FROM_AI_CALL)])
			.filter(([, name]) => name === path[0]);
		return uses.length === 0 || uses.some(([, , leftOut]) => !leftOut);
	});
}

function firstLost(given: Json, kept: unknown, path: string[]): string[] | undefined {
	if (typeof given !== 'object' || given === null) return given === kept ? undefined : path;
	if (typeof kept !== 'object' || kept === null) return path;
	for (const [key, value] of Object.entries(given)) {
		const lost = firstLost(value, (kept as JsonObject)[key], [...path, key]);
		if (lost) return lost;
	}
	return undefined;
}

/** A tool's own schema drops what it does not know and adds defaults, and the call would not be the one checked. */
export function exactMismatch(
	node: GraphNode,
	args: JsonObject,
	parsed: unknown,
): string | undefined {
	// A tool with no schema of its own takes the text of `input`.
	const lost = firstLost(args, isObject(parsed) ? parsed : { input: parsed }, []);
	if (lost && !readsWholeCall(node)) return `the tool does not take ${lost.join('.')}`;
	const [added] = defaultsIn(node, args, parsed);
	return added && `the tool needs a value for ${added.path.join('.')}`;
}

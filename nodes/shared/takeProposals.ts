import type { IDataObject } from 'n8n-workflow';
import { isObject, valueAt, type JsonObject } from '../../core';
import { readProposals, type Proposal, type ReadOptions } from '../../core/registry';

function without(json: JsonObject, names: string[]): JsonObject {
	const removed = new Set(names);
	return Object.fromEntries(Object.entries(json).filter(([name]) => !removed.has(name)));
}

/** A list on the way goes whole, since a gap in it would move its other entries. */
function withoutPath(json: JsonObject, [name, ...rest]: string[]): JsonObject {
	const inner = json[name];
	return rest.length > 0 && isObject(inner)
		? { ...json, [name]: withoutPath(inner, rest) }
		: without(json, [name]);
}

/** The calls in an item, and what is left of it: no later node may read the unchecked proposal. */
export function takeProposals(
	item: IDataObject,
	path: string[],
	options: ReadOptions,
): { proposals: Proposal[]; rest: IDataObject } {
	const json = item as JsonObject;
	const input = valueAt(json, path);
	// A field that is not there holds no call. It must not pass for a call with no arguments.
	const tool = input === undefined ? undefined : options.tool;
	const { proposals, consumedKeys } = readProposals(input, { ...options, tool });
	return {
		proposals,
		rest: path.length > 0 ? withoutPath(json, path) : without(json, consumedKeys),
	};
}

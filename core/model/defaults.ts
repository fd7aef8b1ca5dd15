import { canonicalJson, isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';

/** A value that the tool itself puts in for an argument that the model left out. */
export interface Default {
	path: string[];
	value: Json;
}

/** What `received` has that `given` lacks. */
export function addedTo(given: Json, received: unknown, path: string[] = []): Default[] {
	if (typeof given !== 'object' || typeof received !== 'object' || !given || !received) return [];
	return Object.entries(received).flatMap(([key, value]) => {
		if (value === undefined) return [];
		const own = valueAt(given, [key]);
		const at = [...path, key];
		return own === undefined ? [{ path: at, value }] : addedTo(own, value, at);
	});
}

function changed(
	args: JsonObject,
	defaults: Default[],
	change: (parent: JsonObject, name: string, value: Json) => void,
): JsonObject {
	if (defaults.length === 0) return args;
	const copy = structuredClone(args);
	for (const { path, value } of defaults) {
		const parent = valueAt(copy, path.slice(0, -1));
		if (isObject(parent)) change(parent, path.at(-1)!, value);
	}
	return copy;
}

export function withDefaults(args: JsonObject, defaults: Default[] = []): JsonObject {
	return changed(args, defaults, (parent, name, value) => {
		if (!Object.hasOwn(parent, name)) parent[name] = value;
	});
}

/** The arguments as they were given. A default that an approver has changed stays. */
export function withoutDefaults(args: JsonObject, defaults: Default[] = []): JsonObject {
	return changed(args, defaults, (parent, name, value) => {
		if (canonicalJson(parent[name]) === canonicalJson(value)) delete parent[name];
	});
}

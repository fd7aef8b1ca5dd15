import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import type { Tool } from '../registry/types';

/** At a `*` the list or map keeps its shape, and each item is cut down to the rest of the path. */
function project(root: Json | undefined, path: string[]): Json {
	const star = path.indexOf('*');
	if (star < 0) return valueAt(root, path) ?? null;
	const [items, rest] = [valueAt(root, path.slice(0, star)), path.slice(star + 1)];
	if (Array.isArray(items)) return items.map((item) => project(item, rest));
	if (!isObject(items)) return items ?? null;
	return Object.fromEntries(Object.entries(items).map(([key, item]) => [key, project(item, rest)]));
}

/** The facts that a tool's policy can read. A missing one is null. */
export function factsRead(tool: Tool, facts: JsonObject): Array<{ path: string; value: Json }> {
	return tool.factPaths.map((path) => ({
		path: path.join('.') || '*',
		value: project(facts, path),
	}));
}

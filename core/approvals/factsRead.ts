import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import type { Ask } from '../checks/check';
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

/** The facts at these paths. A missing one is null. */
export function factsRead(
	paths: string[][],
	facts: JsonObject,
): Array<{ path: string; value: Json }> {
	return paths.map((path) => ({ path: path.join('.') || '*', value: project(facts, path) }));
}

/** The paths of the facts that made these rules ask. */
export function pathsBehind({ rules, factPaths }: Tool, asks: Ask[]): string[][] {
	const read = rules
		.filter(({ id }) => asks.some(({ rule }) => rule === id))
		.flatMap(({ when }) => when.reads.values)
		.filter(([root]) => root === 'facts')
		.map((path) => path.slice(1).map(String));
	const overlap = (one: string[], other: string[]): boolean =>
		one.every(
			(step, i) => i >= other.length || step === other[i] || [step, other[i]].includes('*'),
		);
	return factPaths.filter((path) => read.some((other) => overlap(path, other)));
}

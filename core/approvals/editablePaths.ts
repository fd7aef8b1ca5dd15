import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';

/** A field that an object lacks can be set. An item that a list lacks cannot. */
function pathsUnder(parent: Json | undefined, [step, ...rest]: string[]): string[] {
	if (!isObject(parent) && !Array.isArray(parent)) return [];
	const names = step === '*' ? Object.keys(parent).filter((name) => !name.includes('.')) : [step];
	return names.flatMap((name) => {
		const value = valueAt(parent, [name]);
		if (rest.length > 0) return pathsUnder(value, rest).map((path) => `${name}.${path}`);
		return value !== undefined || isObject(parent) ? [name] : [];
	});
}

/** The fields of these arguments that an approver may change. `*` stands for every item. */
export function editablePaths(patterns: string[], args: JsonObject): string[] {
	return [...new Set(patterns.flatMap((pattern) => pathsUnder(args, pattern.split('.'))))];
}

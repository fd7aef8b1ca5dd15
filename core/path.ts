import { isObject, type Json } from './json';

/** Own fields and list items only, so that `constructor` or `length` never resolves by accident. */
export function valueAt(root: Json | undefined, path: readonly string[]): Json | undefined {
	let value = root;
	for (const step of path) {
		if (Array.isArray(value)) value = /^\d+$/.test(step) ? value[Number(step)] : undefined;
		else value = isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
	}
	return value;
}

/** Whether `path` is at or below a dotted pattern, in which `*` stands for any one step. */
export function isWithin(path: readonly string[], pattern: string): boolean {
	const steps = pattern.split('.');
	return steps.length <= path.length && steps.every((step, i) => step === '*' || step === path[i]);
}

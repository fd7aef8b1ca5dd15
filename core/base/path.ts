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

/**
 * Whether `path` is at or below a dotted pattern, in which `*` stands for any one step. A name with
 * dots in it counts as one step, and as several.
 */
export function isWithin(path: readonly string[], pattern: string): boolean {
	const steps = pattern.split('.');
	const leadsTo = (form: readonly string[]): boolean =>
		steps.length <= form.length && steps.every((step, i) => step === '*' || step === form[i]);
	const isDotted = path.some((name) => name.includes('.'));
	return (
		leadsTo(path) || (isDotted && leadsTo(path.flatMap((name) => name.split('.', steps.length))))
	);
}

import { isObject, type Json, type JsonObject } from '../base/json';
import { listOf } from './keywords';
import { declaredFor, dependentsOf, otherItemsOf, tupleOf } from './members';
import type { Validator } from './validator';

/** `node`, and each schema within it that applies to this very value. */
function applied(validator: Validator, node: JsonObject, value: Json): Set<JsonObject> {
	const found = new Set([node]);
	// A set's iterator reaches what is added on the way.
	for (const part of found) {
		const branches = [...listOf(part.anyOf), ...listOf(part.oneOf)];
		const next = [
			validator.document.targets.get(part),
			...listOf(part.allOf),
			...branches.filter((branch) => validator.accepts(branch, value)),
		];
		if (part.if !== undefined) {
			next.push(...(validator.accepts(part.if, value) ? [part.if, part.then] : [part.else]));
		}
		for (const [key, dependent] of Object.entries(dependentsOf(part))) {
			if (isObject(value) && Object.hasOwn(value, key)) next.push(dependent);
		}
		for (const schema of next) if (isObject(schema)) found.add(schema);
	}
	return found;
}

/** The keys or indexes that no part of `node` covers, and that `keyword` refuses. */
export function unevaluatedFailures(
	validator: Validator,
	node: JsonObject,
	keyword: 'unevaluatedProperties' | 'unevaluatedItems',
	value: Json,
): string[] {
	if (!(keyword === 'unevaluatedItems' ? Array.isArray(value) : isObject(value))) return [];
	const parts = [...applied(validator, node, value)];
	if (parts.some((part) => part !== node && keyword in part)) return [];
	const countsContains = validator.document.dialect === '2020-12';
	const covers = (part: JsonObject, key: string, item: Json): boolean =>
		Array.isArray(value)
			? Number(key) < tupleOf(part).length ||
				otherItemsOf(part) !== undefined ||
				(countsContains && 'contains' in part && validator.accepts(part.contains, item))
			: 'additionalProperties' in part || declaredFor(part, key).length > 0;
	return Object.entries(value as JsonObject)
		.filter(([key, item]) => !parts.some((part) => covers(part, key, item)))
		.filter(([, item]) => node[keyword] === false || !validator.accepts(node[keyword], item))
		.map(([key]) => key);
}

import { isObject, type Json, type JsonObject } from '../base/json';
import { isSchema, listOf, mapOf } from './keywords';
import { safePattern } from './patterns';
import type { SchemaDocument } from './readSchema';
import type { Schema } from './types';

/** The branch taken at each choice on the way to a member. None: it always applies. */
export type Choices = ReadonlyMap<Json, number>;

/** The nodes that can apply to one value: `heads`, and all that they refer to or combine. */
export function membersOf(
	{ targets }: SchemaDocument,
	heads: Iterable<Json>,
): Map<JsonObject, Choices> {
	const members = new Map<JsonObject, Choices>();
	const add = (node: Json | undefined, route: Choices): void => {
		if (!isObject(node)) return;
		const known = members.get(node);
		// Reached twice, it keeps only the choices that both routes share.
		const choices = known ? new Map([...known].filter(([at, i]) => route.get(at) === i)) : route;
		if (known?.size === choices.size) return;
		members.set(node, choices);
		add(targets.get(node), choices);
		for (const part of listOf(node.allOf)) add(part, choices);
		for (const union of [listOf(node.anyOf), listOf(node.oneOf)]) {
			union.forEach((branch, i) => add(branch, new Map(choices).set(union, i)));
		}
		if (node.then) add(node.then, new Map(choices).set(node, 0));
		if (node.else) add(node.else, new Map(choices).set(node, 1));
		for (const part of Object.values(dependentsOf(node))) add(part, new Map(choices).set(part, 0));
	};
	for (const head of heads) add(head, new Map());
	return members;
}

export function dependentsOf(node: JsonObject): JsonObject {
	return { ...mapOf(node.dependencies), ...mapOf(node.dependentSchemas) };
}

export function areAlternatives(one: Choices, other: Choices): boolean {
	return [...one].some(([at, branch]) => (other.get(at) ?? branch) !== branch);
}

export const fieldsOf = (node: JsonObject): string[] => Object.keys(mapOf(node.properties));

/** What a node says of fields that it does not list; undefined if it is silent. */
export const otherFieldsOf = (node: JsonObject): Json | undefined =>
	node.additionalProperties ?? node.unevaluatedProperties;

/** The schemas that a node gives a field by name or by pattern. */
export function declaredFor(node: JsonObject, key: string): Schema[] {
	const properties = mapOf(node.properties);
	const found = Object.hasOwn(properties, key) ? [properties[key]] : [];
	for (const [source, schema] of Object.entries(mapOf(node.patternProperties))) {
		if (safePattern(source).test(key)) found.push(schema);
	}
	return found as Schema[];
}

export function schemasForField(node: JsonObject, key: string): Schema[] {
	const declared = declaredFor(node, key);
	return declared.length ? declared : [otherFieldsOf(node)].filter(isSchema);
}

export const tupleOf = (node: JsonObject): Json[] => listOf(node.prefixItems ?? node.items);

export const otherItemsOf = (node: JsonObject): Json | undefined =>
	Array.isArray(node.items) ? node.additionalItems : node.items;

/** Without an index, the schemas of all items. */
export function schemasForItem(node: JsonObject, index?: number): Schema[] {
	const tuple = tupleOf(node);
	const rest = otherItemsOf(node) ?? node.unevaluatedItems;
	return (index === undefined ? [...tuple, rest] : [tuple[index] ?? rest]).filter(isSchema);
}

/** The parts of a value that `items` or `additionalProperties` applies to. */
export function unlistedEntries(
	node: JsonObject,
	keyword: 'items' | 'additionalProperties',
	value: Json,
): Array<[string | number, Json]> {
	if (keyword === 'items') return [...listOf(value).entries()].slice(tupleOf(node).length);
	return Object.entries(mapOf(value)).filter(([key]) => !declaredFor(node, key).length);
}

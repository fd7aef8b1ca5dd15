import { isObject, type JsonObject } from '../../core';
import type { Aliases } from '../../core/agent';
import type { GraphNode } from '../graph';
import { rowNames } from './asAttached';

export interface ArgumentNaming {
	/** A row's argument may be typed by the row's name, or by the key that ✨ gave it. */
	aliases: Aliases;
	/** n8n takes these for text only because their field is a text box. A number or a yes or no does too. */
	ofAnyType: string[];
}

/** `saved` is the node in the workflow, and `run` is what `asAttached` made of it. */
export function argumentNaming(
	saved: GraphNode,
	run: GraphNode,
	schema: JsonObject,
	isLookup: boolean,
): ArgumentNaming {
	const rows = rowNames(saved);
	const byName = Object.fromEntries(Object.entries(rows).map(([key, name]) => [name, key]));
	const texts = Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(
		([name, field]) => (isObject(field) && field.type === 'string' ? name : []),
	);
	const isRenamed = run !== saved;
	return {
		aliases: isRenamed ? rows : byName,
		ofAnyType: texts.filter((name) => isLookup || (isRenamed && Object.hasOwn(byName, name))),
	};
}

export function withAnyType(schema: JsonObject, names: string[]): JsonObject {
	if (names.length === 0) return schema;
	const fields = schema.properties as Record<string, JsonObject>;
	const widened = names.map((name) => [
		name,
		{ ...fields[name], type: ['string', 'number', 'boolean'] },
	]);
	return { ...schema, properties: { ...fields, ...Object.fromEntries(widened) } };
}

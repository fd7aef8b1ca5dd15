import { isObject, type Json, type JsonObject } from '../base/json';
import { IDENTIFIERS, listOf, mapOf, mapSubschemas, typesOf } from './keywords';
import { NOT_BLANK } from './patterns';
import { readSchema } from './readSchema';
import type { Schema } from './types';

/** References that refer to others can multiply without end. Past this many parts, they are left open. */
const MAX_PARTS = 5000;

const DROPPED = new Set([...IDENTIFIERS, '$ref', '$defs', 'definitions', 'allOf']);

const asNode = (schema: Json): JsonObject => (schema === false ? { not: {} } : mapOf(schema));

/** Two schemas' fields as one map. `combine` gives the schema of a field that both have. */
export function joinFields(
	one: Json | undefined,
	other: Json | undefined,
	combine: (one: Json, other: Json) => Json,
): JsonObject {
	const fields = new Map(Object.entries(mapOf(one)));
	for (const [name, field] of Object.entries(mapOf(other))) {
		fields.set(name, fields.has(name) ? combine(fields.get(name)!, field) : field);
	}
	return Object.fromEntries(fields);
}

function commonTypes(one: JsonObject, other: JsonObject): Json[] {
	const within = (node: JsonObject) => (type: Json) =>
		typesOf(node).includes(type) || (type === 'integer' && typesOf(node).includes('number'));
	return [
		...new Set([...typesOf(one).filter(within(other)), ...typesOf(other).filter(within(one))]),
	];
}

/** One schema for a value that must fit both. What cannot be joined stays under `allOf`. */
export function both(first: Json, second: Json): JsonObject {
	const [one, other] = [asNode(first), asNode(second)];
	const joined = { ...one };
	for (const [keyword, content] of Object.entries(other)) {
		const own = joined[keyword];
		if (own === undefined || own === content) joined[keyword] = content;
		else if (keyword === 'properties') joined.properties = joinFields(own, content, both);
		else if (keyword === 'type') joined.type = commonTypes(one, other);
		else if (/^(required|allOf)$/.test(keyword))
			joined[keyword] = [...new Set([...listOf(own), ...listOf(content)])];
		else if (keyword === 'enum')
			joined.enum = listOf(own).filter((v) => listOf(content).includes(v));
		else if (/^(min|exclusiveMin)/.test(keyword)) joined[keyword] = Math.max(+own!, +content!);
		else if (/^(max|exclusiveMax)/.test(keyword)) joined[keyword] = Math.min(+own!, +content!);
		else if (keyword === 'items' && isObject(own) && isObject(content))
			joined.items = both(own, content);
		else if (/^(pattern|format|multipleOf|anyOf|oneOf|not)$/.test(keyword))
			joined.allOf = [...listOf(joined.allOf), { [keyword]: content }];
	}
	return joined;
}

/** The schema with each `$ref` and `allOf` written out in place, for readers that follow neither. */
export function writeOut(schema: Schema): JsonObject {
	const { root, targets } = readSchema(schema);
	let parts = 0;
	const write = (node: Schema, around: Schema[]): Schema => {
		if (!isObject(node)) return node;
		parts++;
		const inside = [...around, node];
		const kept = Object.entries(node).filter(([keyword]) => !DROPPED.has(keyword));
		const own = mapSubschemas(Object.fromEntries(kept), (child) => write(child, inside));
		// Strictness adds it. Its `minLength` tells the model enough.
		if (own.pattern === NOT_BLANK && own.minLength) delete own.pattern;
		const others = listOf(node.allOf)
			.filter((part) => !(own.minLength && mapOf(part).pattern === NOT_BLANK))
			.map((part) => asNode(write(part as Schema, inside)))
			// A condition means nothing apart from its `then` and `else`.
			.map((part): Json => ('if' in part ? { allOf: [part] } : part));
		const target = targets.get(node);
		if (target !== undefined) {
			const repeats = inside.includes(target);
			const { type } = mapOf(target);
			const open: JsonObject = {
				...(type && { type }),
				...(repeats && { description: 'Has the same form as the value that holds it.' }),
			};
			others.unshift(repeats || parts > MAX_PARTS ? open : write(target, inside));
		}
		return others.reduce<JsonObject>(both, own);
	};
	return asNode(write(root, []));
}

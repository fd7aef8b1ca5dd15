import { canonicalJson, isObject, type Json, type JsonObject } from '../base/json';
import { describedAs, inWords } from './inWords';
import { listOf, mapOf, typesOf } from './keywords';
import { tupleOf, otherItemsOf } from './members';
import type { Schema } from './types';
import { typeOf } from './wording';
import { both, joinFields, writeOut } from './writeOut';

/** The keywords that say something of each type. */
const KEYWORDS_OF: Record<string, RegExp> = {
	string: /^(m..Length|pattern)$/,
	number: /^(minimum|maximum|exclusiveM..imum|multipleOf)$/,
	array: /^(items|.+Items|contains|m..Contains)$/,
	object: /^(properties|.+Properties|required|propertyNames|dependen.+)$/,
};
const BOUNDS = /^(minimum|maximum|m..Length|m..Items)$/;

/** Servers that turn a pattern into a grammar need both anchors, and know no `\d` or lookahead. */
const isPlainPattern = (pattern: Json): boolean =>
	/^\^.*\$$/s.test(String(pattern)) && !/\\\w|\(\?|.\^(?<!\[\^)|\$./s.test(String(pattern));

const isChoice = (node: JsonObject): boolean => 'anyOf' in node || 'oneOf' in node;
const isNever = (schema: Json): boolean =>
	schema === false || JSON.stringify(mapOf(schema).not) === '{}';
const distinct = <Item extends Json>(items: Item[]): Item[] => [
	...new Map(items.map((item) => [canonicalJson(item), item])).values(),
];

function typesIn(node: JsonObject): string[] {
	const stated = typesOf(node) as string[];
	if (node.enum) {
		const found = [...new Set(listOf(node.enum).map(typeOf))];
		const whole = stated.includes('integer');
		return found.map((type) => (type === 'number' && whole ? 'integer' : type));
	}
	if (stated.length) return stated;
	const keywords = Object.keys(node);
	return Object.keys(KEYWORDS_OF).filter((type) => keywords.some((k) => KEYWORDS_OF[type].test(k)));
}

/** The node for one of its types, without what it says of the others. */
function narrowed(node: JsonObject, type: string): JsonObject {
	const kind = type === 'integer' ? 'number' : type;
	const isForeign = (keyword: string): boolean =>
		Object.entries(KEYWORDS_OF).some(([other, own]) => other !== kind && own.test(keyword));
	const own = Object.fromEntries(Object.entries(node).filter(([keyword]) => !isForeign(keyword)));
	if (node.enum) own.enum = listOf(node.enum).filter((value) => typeOf(value) === kind);
	return { ...own, type };
}

/** A choice between objects as one object with the fields of all. The choice itself is said in words. */
function flattened(node: JsonObject): JsonObject {
	if (!isChoice(node)) return node;
	const keyword = 'anyOf' in node ? 'anyOf' : 'oneOf';
	const { [keyword]: content, ...base } = node;
	const branches = listOf(content).map((branch) => flattened(mapOf(branch)));
	const either = (one: Json, other: Json): Json => ({ anyOf: [one, other] });
	const offered = branches.reduce<Json>(
		(all, { properties }) => joinFields(all, properties, either),
		{},
	);
	const required = listOf(branches[0].required).filter((name) =>
		branches.every((branch) => listOf(branch.required).includes(name)),
	);
	const summary = ({ properties, required: names, ...branch }: JsonObject): string => {
		const needed = listOf(names);
		const fields = [...new Set([...needed, ...Object.keys(mapOf(properties))])].map((name) => {
			const field = mapOf(mapOf(properties)[String(name)]);
			const values = 'const' in field ? [field.const] : listOf(field.enum);
			const fixed = values.length ? ` = ${values.map((v) => JSON.stringify(v)).join(' or ')}` : '';
			return `${name}${fixed}${needed.includes(name) ? '' : ' (optional)'}`;
		});
		return `{${fields.join(', ') || JSON.stringify(branch)}}`;
	};
	const choice = `Give ${keyword === 'oneOf' ? 'exactly ' : ''}one of these sets of fields: ${branches.map(summary).join(' or ')}.`;
	return flattened({
		...base,
		description: describedAs(base.description, [choice]),
		properties: joinFields(base.properties, offered, (own) => own),
		required: distinct([...listOf(base.required), ...required]),
	});
}

/** Each form that a value may take, as a node with at most one type and no choice. */
function formsOf(schema: Json): JsonObject[] {
	if (isNever(schema)) return [];
	const { const: only, nullable, ...node } = mapOf(schema);
	if (only !== undefined) node.enum = [only];
	const orNull = nullable ? [{ type: 'null' }] : [];
	if (isChoice(node) && !node.properties && !node.items) {
		const keyword = 'anyOf' in node ? 'anyOf' : 'oneOf';
		const { [keyword]: branches, ...base } = node;
		const forms = listOf(branches).flatMap((branch) => {
			const { description, ...own } = both(branch, {});
			const joined = both(base, own);
			if (description) joined.description = describedAs(base.description, [String(description)]);
			return formsOf(joined);
		});
		return [...forms, ...orNull];
	}
	const whole = node.properties ? flattened(node) : node;
	const types = typesIn(whole);
	return [...(types.length ? types.map((type) => narrowed(whole, type)) : [whole]), ...orNull];
}

/** Choices that differ only in their listed values are one list. */
function joinLists(forms: JsonObject[]): JsonObject[] {
	const joined = new Map<string, JsonObject>();
	for (const form of forms) {
		const key = JSON.stringify({ ...form, title: null, enum: Boolean(form.enum) });
		const values = distinct([...listOf(joined.get(key)?.enum), ...listOf(form.enum)]);
		joined.set(key, form.enum ? { ...form, enum: values } : form);
	}
	return [...joined.values()];
}

function takeFields(rest: JsonObject, forParser: boolean): JsonObject {
	const unlisted = Object.fromEntries(listOf(rest.required).map((name) => [name, true]));
	const fields = Object.entries(joinFields(rest.properties, unlisted, (listed) => listed))
		.filter(([, field]) => !isNever(field))
		.map(([name, field]) => [name, shown(field, forParser)]);
	const required = listOf(rest.required).filter((name) => fields.some(([own]) => own === name));
	delete rest.properties;
	delete rest.required;
	return {
		...(fields.length > 0 && { properties: Object.fromEntries(fields) }),
		...(required.length > 0 && { required }),
		// The parser would silently remove fields, which it must leave for the guard to judge.
		...(forParser && { additionalProperties: true }),
	};
}

function takeItems(rest: JsonObject, forParser: boolean): JsonObject {
	const tuple = tupleOf(rest);
	const others =
		otherItemsOf(rest) ??
		(tuple.length > 0 && tuple.length >= Number(rest.maxItems) ? false : true);
	if (others === false) rest.maxItems ??= tuple.length;
	if (!Array.isArray(rest.items)) delete rest.items;
	delete rest.additionalItems;
	return { items: shown(tuple.length ? { anyOf: [...tuple, others] } : others, forParser) };
}

function shownForm({ type, description, ...rest }: JsonObject, forParser: boolean): JsonObject {
	const kept: JsonObject = {
		...(type === 'object' && takeFields(rest, forParser)),
		...(type === 'array' && takeItems(rest, forParser)),
	};
	const { exclusiveMinimum: above, exclusiveMaximum: below } = rest;
	if (typeof above === 'number') {
		const least = type === 'integer' ? Math.floor(above) + 1 : above;
		rest.minimum = Math.max(least, Number(rest.minimum ?? least));
	}
	if (typeof below === 'number') {
		const most = type === 'integer' ? Math.ceil(below) - 1 : below;
		rest.maximum = Math.min(most, Number(rest.maximum ?? most));
	}
	for (const [keyword, content] of Object.entries(rest)) {
		const isTaken =
			BOUNDS.test(keyword) ||
			// Gemini lists only text, and no empty one. It knows one format.
			(keyword === 'enum' && type === 'string' && !listOf(content).includes('')) ||
			(keyword === 'format' && type === 'string' && content === 'date-time') ||
			(keyword === 'pattern' && isPlainPattern(content));
		if (!isTaken) continue;
		kept[keyword] = content;
		delete rest[keyword];
	}
	const text = describedAs(description, inWords(rest));
	return { ...(type && { type }), ...(text && { description: text }), ...kept };
}

function shown(schema: Json, forParser: boolean): JsonObject {
	const all = joinLists(formsOf(schema));
	const isNull = (form: JsonObject): boolean => form.type === 'null';
	const nullable = all.some(isNull);
	const others = all.filter((form) => !isNull(form));
	if (nullable && !others.length)
		return { description: describedAs(all[0].description, ['Always null.']) };
	const forms = distinct(others.map((form) => shownForm({ ...form, nullable }, forParser)));
	// The parser judges answers by this schema, so words would not do.
	if (nullable && forParser) forms.push({ type: 'null' });
	// Gemini takes no other keyword beside a choice.
	return forms.length > 1 ? { anyOf: forms } : (forms[0] ?? {});
}

/**
 * A tool's input in the keywords that every provider takes, with the rest said in descriptions.
 * It is an object with no choice at the top. `forParser` is for n8n's Structured Output Parser.
 */
export function portableSchema(schema: Schema, forParser = false): JsonObject {
	const root = narrowed(flattened(writeOut(schema)), 'object');
	const portable = shownForm({ ...root, nullable: false }, forParser);
	return isObject(portable.properties) ? portable : { ...portable, properties: {} };
}

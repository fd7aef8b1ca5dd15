import { isObject, type JsonObject } from '../json';
import { listOf, mapSubschemas, IDENTIFIERS } from './keywords';
import { NOT_BLANK } from './patterns';
import { readSchema } from './readSchema';
import type { Schema } from './types';

/** References that refer to others can multiply without end. Past this, a part is left open. */
const MAX_INLINED = 2000;

/** The parser would fill in a `default`, and has no use for the rest. */
const DROPPED = [...IDENTIFIERS, '$ref', '$defs', 'definitions', 'default', 'discriminator'];

function adapt(node: JsonObject): JsonObject {
	for (const keyword of DROPPED) delete node[keyword];
	// The parser checks a `oneOf`, but shows the model none of its branches.
	if (node.oneOf && !node.anyOf) {
		node.anyOf = node.oneOf;
		delete node.oneOf;
	}
	if (node.prefixItems) {
		// Its tuples have exactly one length.
		const { length } = listOf(node.prefixItems);
		const isFixed = node.minItems === length && (node.items === false || node.maxItems === length);
		node.items = isFixed ? node.prefixItems : {};
		delete node.prefixItems;
	}
	// It compiles patterns without Unicode mode, and would refuse text that these allow.
	if (/\\[pPu]\{/.test(String(node.pattern))) delete node.pattern;
	// Beside `allOf` it ignores a string's own keywords.
	if (node.type === 'string' && node.allOf) {
		node.allOf = listOf(node.allOf).filter((part) => !isObject(part) || part.pattern !== NOT_BLANK);
		if (!node.allOf.length) delete node.allOf;
	}
	if (node.properties) node.type ??= 'object';
	// It would silently remove fields, which it must leave for the guard to judge.
	if (node.type === 'object') node.additionalProperties ??= true;
	return node;
}

/** A schema that n8n's Structured Output Parser, which follows no `$ref`, reads as meant. */
export function parserSchema(schema: Schema): Schema {
	const { root, targets } = readSchema(schema);
	let inlined = 0;
	const inline = (node: Schema, around: Schema[]): Schema => {
		if (!isObject(node)) return node;
		const inside = [...around, node];
		const own = mapSubschemas(node, (child, [keyword]) =>
			DROPPED.includes(String(keyword)) ? true : inline(child, inside),
		);
		const target = targets.get(node);
		if (target === undefined || inside.includes(target) || ++inlined > MAX_INLINED) {
			return adapt(own);
		}
		const referred = inline(target, inside);
		if (!isObject(referred)) return referred && adapt(own);
		const clashes = Object.keys(adapt(own)).some(
			(keyword) => keyword in referred && !/^(title|description)$/.test(keyword),
		);
		return clashes ? { allOf: [referred, own] } : { ...referred, ...own };
	};
	return inline(root, []);
}

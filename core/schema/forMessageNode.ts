import { isObject, type JsonObject } from '../base/json';
import { describedAs } from './inWords';
import { listOf, mapOf } from './keywords';

/**
 * n8n's Message a Model nodes rewrite a tool's schema on its way. They drop an array's empty
 * `items`, which OpenAI and Gemini need. Gemini's adds `additionalProperties` to inner objects,
 * which Gemini refuses. OpenAI's turns strict mode on if every argument is required.
 */

function partsOf(part: JsonObject): JsonObject[] {
	const inner = [...Object.values(mapOf(part.properties)), part.items, ...listOf(part.anyOf)];
	return [part, ...inner.filter(isObject).flatMap(partsOf)];
}

const isUntyped = (part: JsonObject): boolean => !part.type && !part.anyOf;
const holdsAnything = (part: JsonObject): boolean => isObject(part.items) && isUntyped(part.items);

/** Strict mode takes no optional field and no free-form value. */
function isTooLooseForStrict(part: JsonObject): boolean {
	if (part.type !== 'object') return isUntyped(part);
	const fields = Object.keys(mapOf(part.properties));
	return fields.length === 0 || fields.some((name) => !listOf(part.required).includes(name));
}

/** A portable schema that its provider still takes after the node of this type has rewritten it. */
export function forMessageNode(schema: JsonObject, nodeType: string): JsonObject {
	const isGemini = nodeType.endsWith('.googleGemini');
	if (!isGemini && !nodeType.endsWith('.openAi')) return schema;
	const required = new Set(listOf(schema.required));
	const allRequired = Object.keys(mapOf(schema.properties)).every((name) => required.has(name));

	const fields = Object.entries(mapOf(schema.properties)).map(([name, content]) => {
		const parts = partsOf(mapOf(content));
		const inWords = parts.some(
			(part) => holdsAnything(part) || (isGemini && part.type === 'object'),
		);
		if (!inWords && (isGemini || !allRequired || !parts.some(isTooLooseForStrict)))
			return [name, content];
		const { description, ...form } = mapOf(content);
		const text = describedAs(description, [
			...(required.delete(name) ? ['Required.'] : []),
			...(inWords ? [`A value, not in quotes, of this JSON Schema: ${JSON.stringify(form)}`] : []),
		]);
		return [name, { ...(!inWords && form), description: text }];
	});
	return { ...schema, properties: Object.fromEntries(fields), required: [...required] };
}

import { isObject, type Json, type JsonObject } from '../base/json';
import type { Schema } from './types';

export type Location = Array<string | number>;

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Keywords that hold a schema or a list of schemas. */
const APPLICATORS = words(`
	allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains
	additionalProperties unevaluatedProperties propertyNames`);

/** Keywords that hold schemas by name. */
const SCHEMA_MAPS = words(`
	properties patternProperties dependentSchemas dependencies $defs definitions`);

export const ASSERTIONS = words(`
	type enum const multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength
	pattern format maxItems minItems uniqueItems maxContains minContains maxProperties minProperties
	required dependentRequired nullable $ref`);

export const IDENTIFIERS = words('$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary');

/** From JSON Schema, OpenAPI, Gemini and editors. They say nothing about what is valid. */
const ANNOTATIONS = words(`
	$comment title description default examples deprecated readOnly writeOnly contentEncoding
	contentMediaType contentSchema discriminator example externalDocs xml propertyOrdering enumNames
	enumDescriptions markdownDescription errorMessage`);

export const KEYWORDS = new Set([
	...APPLICATORS,
	...SCHEMA_MAPS,
	...ASSERTIONS,
	...IDENTIFIERS,
	...ANNOTATIONS,
]);

export const isSchema = (value: unknown): value is Schema =>
	typeof value === 'boolean' || isObject(value);

export const holdsSchemas = (keyword: string): boolean =>
	APPLICATORS.has(keyword) || SCHEMA_MAPS.has(keyword);

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

export const mapOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export const typesOf = ({ type }: JsonObject): Json[] => (type === undefined ? [] : [type].flat());

/** A copy of `node` in which `change` has replaced each schema directly within it. */
export function mapSubschemas(
	node: JsonObject,
	change: (schema: Schema, steps: Location) => Json,
): JsonObject {
	const copy = { ...node };
	for (const [keyword, content] of Object.entries(node)) {
		const at = (value: Json, ...steps: Location): Json =>
			isSchema(value) ? change(value, [keyword, ...steps]) : value;
		if (APPLICATORS.has(keyword)) {
			copy[keyword] = Array.isArray(content) ? content.map((item, i) => at(item, i)) : at(content);
		} else if (SCHEMA_MAPS.has(keyword) && isObject(content)) {
			const entries = Object.entries(content).map(([name, value]) => [name, at(value, name)]);
			copy[keyword] = Object.fromEntries(entries) as JsonObject;
		}
	}
	return copy;
}

export function pointerSteps(pointer: string): string[] {
	const steps = pointer.split('/').slice(1);
	return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

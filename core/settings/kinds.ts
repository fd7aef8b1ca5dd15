import type { Json, JsonObject } from '../base/json';

/** The keys of one mapping of the registry, each with its part of `registry.schema.json`. */
export type Keys<Key extends string = string> = Record<Key, JsonObject>;

type Kind = (description: string, fallback?: Json) => JsonObject;

export function described(schema: JsonObject): Kind {
	return (description, fallback) => ({
		description,
		...schema,
		...(fallback !== undefined && { default: fallback }),
	});
}

export function either(...anyOf: JsonObject[]): JsonObject {
	return { anyOf };
}

export function oneOrMany(item: JsonObject): JsonObject {
	return either(item, { type: 'array', items: item });
}

export function mapping(properties: Keys, ...required: string[]): JsonObject {
	return { type: 'object', additionalProperties: false, required, properties };
}

export function integer(minimum: number, maximum: number): JsonObject {
	return { type: 'integer', minimum, maximum };
}

export const EXPRESSION = { type: ['string', 'number', 'boolean'] };
export const DURATION = { type: 'string', pattern: '^(\\d+(\\.\\d+)? ?(ms|[smhdw]) ?)+$' };

/** The common kinds of value. */
export const kind = {
	text: described({ type: 'string' }),
	flag: described({ type: 'boolean' }),
	names: described(oneOrMany({ type: 'string' })),
	expression: described(EXPRESSION),
	expressions: described(oneOrMany(EXPRESSION)),
	duration: described(DURATION),
	schema: described({ type: ['object', 'boolean'] }),
	choice: (description: string, choices: readonly string[]): JsonObject => ({
		description,
		enum: [...choices],
	}),
};

import { isObject, type Json, type JsonObject } from '../../core';

function opened(schema: Json): Json {
	if (Array.isArray(schema)) return schema.map(opened);
	if (!isObject(schema)) return schema;
	const { properties, ...rest } = schema;
	if (schema.type === 'object' && isObject(properties) && Object.keys(properties).length === 0) {
		return { ...rest, additionalProperties: rest.additionalProperties || true };
	}
	return withFreeObjects(schema);
}

/**
 * MCP servers write a free-form argument as an object with an empty list of fields. n8n closes it,
 * so that only `{}` would fit. The arguments as a whole stay closed.
 */
export function withFreeObjects(schema: JsonObject): JsonObject {
	return Object.fromEntries(Object.entries(schema).map(([key, part]) => [key, opened(part)]));
}

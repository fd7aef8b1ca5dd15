import { isObject, parseKeepingDigits, type Json, type JsonObject } from '../base/json';

const MCP_FIELDS = ['content', 'structuredContent', 'isError', '_meta'];
const TEXT_FIELDS = ['type', 'text', 'annotations', '_meta'];

const hasOnly = (object: JsonObject, fields: string[]): boolean =>
	Object.keys(object).every((key) => fields.includes(key));

export function isTextBlock(value: Json): boolean {
	if (!isObject(value)) return false;
	return value.type === 'text' && typeof value.text === 'string' && hasOnly(value, TEXT_FIELDS);
}

export function isMcpResult(body: Json): body is JsonObject & { content: JsonObject[] } {
	return (
		isObject(body) &&
		hasOnly(body, MCP_FIELDS) &&
		Array.isArray(body.content) &&
		body.content.every((block) => isObject(block) && typeof block.type === 'string')
	);
}

/** Tools give text, which for most is JSON. */
export function jsonOrText(text: Json): Json {
	try {
		return typeof text === 'string' && /^\s*[[{]/.test(text) ? parseKeepingDigits(text) : text;
	} catch {
		return text;
	}
}

/** n8n's MCP Client node parses a text block that holds JSON, so `text` may be any value. */
export function mcpContent(blocks: JsonObject[]): Json {
	if (!blocks.every((block) => block.type === 'text')) return blocks;
	const parts = blocks.map(({ text }) => jsonOrText(text ?? ''));
	if (parts.every((part) => typeof part === 'string')) return parts.join('\n');
	return parts.length === 1 ? parts[0] : parts;
}

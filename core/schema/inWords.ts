import type { Json, JsonObject } from '../base/json';
import { clip } from '../proposal/echo';
import { FORMAT_EXAMPLES } from './formats';
import { ASSERTIONS, holdsSchemas, listOf } from './keywords';

const MAX_SCHEMA_TEXT = 800;

const json = (value: Json): string => JSON.stringify(value);
const compact = (value: Json): string => clip(json(value), MAX_SCHEMA_TEXT);

function otherFields(content: Json): string {
	if (content === false) return '';
	const isFree = content === true || json(content) === '{}';
	return isFree
		? 'Fields that are not listed are allowed.'
		: `Unlisted fields: ${compact(content)}.`;
}

const SENTENCES: Record<string, (content: Json) => string> = {
	enum: (content) =>
		`${listOf(content).length > 1 ? 'One of' : 'Always'} ${listOf(content).map(json).join(', ')}.`,
	exclusiveMinimum: (content) => `Greater than ${content}.`,
	exclusiveMaximum: (content) => `Less than ${content}.`,
	multipleOf: (content) => `A multiple of ${content}.`,
	pattern: (content) => `Must match the pattern ${content}`,
	format(content) {
		const example =
			Object.hasOwn(FORMAT_EXAMPLES, String(content)) && FORMAT_EXAMPLES[String(content)];
		return `Format: ${content}${example ? `, such as ${example}` : ''}.`;
	},
	uniqueItems: (content) => (content ? 'No item may repeat.' : ''),
	minProperties: (content) => `At least ${content} of its fields.`,
	maxProperties: (content) => `At most ${content} fields.`,
	additionalProperties: otherFields,
	unevaluatedProperties: otherFields,
	nullable: (content) => (content ? 'May be null.' : ''),
	default: (content) => `Default: ${compact(content)}.`,
	example: (content) => `Example: ${compact(content)}.`,
	examples: (content) => `Examples: ${compact(content)}.`,
	deprecated: (content) => (content ? 'Deprecated.' : ''),
};

/** Keywords as sentences for a description. Rare ones are quoted as JSON Schema, which models read. */
export function inWords(keywords: JsonObject): string[] {
	const entries = Object.entries(keywords);
	const sentences = entries.map(([keyword, content]) => SENTENCES[keyword]?.(content));
	const rare = entries.filter(
		([keyword]) => !SENTENCES[keyword] && (ASSERTIONS.has(keyword) || holdsSchemas(keyword)),
	);
	if (rare.length) sentences.push(`Must also fit ${compact(Object.fromEntries(rare))}.`);
	return sentences.filter(Boolean);
}

/** A description as its author wrote it, and then the sentences. */
export function describedAs(description: Json | undefined, sentences: string[]): string {
	const written = typeof description === 'string' ? description : '';
	if (!sentences.length) return written;
	const start = written.trim().replace(/[\p{L}\p{N})]$/u, '$&.');
	return [start, ...sentences].join(' ').trim();
}

import type { Json, JsonObject } from '../base/json';
import { clip } from '../proposal/echo';
import { FORMAT_EXAMPLES } from './formats';
import { ASSERTIONS, holdsSchemas, listOf } from './keywords';

const MAX_SCHEMA_TEXT = 800;

const json = (value: Json): string => JSON.stringify(value);
const compact = (value: Json): string => clip(json(value), MAX_SCHEMA_TEXT);

function otherFields(held: Json): string {
	if (held === false) return '';
	const isFree = held === true || json(held) === '{}';
	return isFree ? 'Fields that are not listed are allowed.' : `Unlisted fields: ${compact(held)}.`;
}

const SENTENCES: Record<string, (held: Json) => string> = {
	enum: (held) =>
		`${listOf(held).length > 1 ? 'One of' : 'Always'} ${listOf(held).map(json).join(', ')}.`,
	exclusiveMinimum: (held) => `Greater than ${held}.`,
	exclusiveMaximum: (held) => `Less than ${held}.`,
	multipleOf: (held) => `A multiple of ${held}.`,
	pattern: (held) => `Must match the pattern ${held}`,
	format(held) {
		const example = Object.hasOwn(FORMAT_EXAMPLES, String(held)) && FORMAT_EXAMPLES[String(held)];
		return `Format: ${held}${example ? `, such as ${example}` : ''}.`;
	},
	uniqueItems: (held) => (held ? 'No item may repeat.' : ''),
	minProperties: (held) => `At least ${held} of its fields.`,
	maxProperties: (held) => `At most ${held} fields.`,
	additionalProperties: otherFields,
	unevaluatedProperties: otherFields,
	nullable: (held) => (held ? 'May be null.' : ''),
	default: (held) => `Default: ${compact(held)}.`,
	example: (held) => `Example: ${compact(held)}.`,
	examples: (held) => `Examples: ${compact(held)}.`,
	deprecated: (held) => (held ? 'Deprecated.' : ''),
};

/** Keywords as sentences for a description. Rare ones are quoted as JSON Schema, which models read. */
export function inWords(keywords: JsonObject): string[] {
	const entries = Object.entries(keywords);
	const sentences = entries.map(([keyword, held]) => SENTENCES[keyword]?.(held));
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

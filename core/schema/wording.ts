import type { ErrorObject } from 'ajv';
import type { Json } from '../base/json';
import { clip, quote, quoteAll } from '../proposal/echo';
import { FORMAT_EXAMPLES } from './formats';

const COMPARISONS: Record<string, string> = {
	'<=': 'at most',
	'>=': 'at least',
	'<': 'less than',
	'>': 'greater than',
};
const UNITS: Record<string, string> = { Length: 'character', Items: 'item', Properties: 'field' };

function withArticle(type: Json): string {
	if (type === 'null') return type;
	return `${/^[aeio]/.test(String(type)) ? 'an' : 'a'} ${type}`;
}

export function typeOf(value: unknown): string {
	if (value === null) return 'null';
	return Array.isArray(value) ? 'array' : typeof value;
}

export function typeMessage(types: Json[], value: unknown): string {
	const expected = `must be ${types.map(withArticle).join(' or ')}`;
	if (typeof value === 'number' && types.includes('integer')) return `${expected}, not a fraction`;
	const looksLike = (type: string, start: RegExp): boolean =>
		typeof value === 'string' && types.includes(type) && start.test(value);
	if (looksLike('array', /^\s*\[/) || looksLike('object', /^\s*\{/)) {
		return `${expected}, not JSON in a string: send it without the quotes`;
	}
	return `${expected}, not ${withArticle(typeOf(value))}`;
}

export function valuesMessage(allowed: Json[]): string {
	if (!allowed.length) return 'is not allowed';
	return `must be ${allowed.length > 1 ? 'one of ' : ''}${quoteAll(allowed)}`;
}

/** Says what was expected. It never repeats the value, so it is safe at a redacted path. */
export function expectation({ keyword, params, message }: ErrorObject): string {
	if (params.comparison) return `must be ${COMPARISONS[params.comparison]} ${params.limit}`;
	const unit = UNITS[keyword.slice(3)];
	if (unit) {
		const bound = keyword.startsWith('min') ? 'at least' : 'at most';
		return `must have ${bound} ${params.limit} ${unit}${params.limit === 1 ? '' : 's'}`;
	}
	switch (keyword) {
		case 'pattern':
			return `must match the pattern ${clip(params.pattern, 200)}`;
		case 'format': {
			const example = FORMAT_EXAMPLES[params.format];
			return `must be a valid ${params.format}${example ? `, such as ${quote(example)}` : ''}`;
		}
		case 'items':
		case 'additionalItems':
			return `must have at most ${params.limit} items`;
		case 'not':
			return 'has a value or a mix of fields that is ruled out';
		case 'false schema':
			return 'is not allowed';
		default:
			return message ?? 'is not valid';
	}
}

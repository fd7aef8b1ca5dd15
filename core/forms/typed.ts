import { ConfigurationError } from '../base/errors';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** As in 1.000 or 2.500, where a point may well part thousands. */
const DOTTED_THOUSANDS = /^-?[1-9]\d{0,2}\.\d\d0$/;
const QUOTED = /^(?:["“„](.*)["”“]|['‘](.*)['’])$/s;
const LIST_ENTRY = /\s*(?:["“„][^"”“]*["”“]|['‘][^'’]*['’])(?=\s*(?:[,;\r\n]|$))|[^,;\r\n]+/g;

/** What a user typed, trimmed. A form is never evaluated, so braces in it would silently be text. */
export function typedText(typed: unknown): string {
	const text = String(typed ?? '').trim();
	if (!/\{\{.*\}\}/s.test(text)) return text;
	throw new ConfigurationError(
		`"${text}" is an n8n expression, which this field does not take`,
		'Name an argument, such as amount. For any other value, map it under Facts and write facts.NAME.',
	);
}

export function isTypedNumber(text: string): boolean {
	return NUMBER.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
}

/** "1,000" is a thousand to some and one to others, so only one way of writing a number is taken. */
export function typedNumber(text: string, what: string): number {
	if (isTypedNumber(text) && !DOTTED_THOUSANDS.test(text)) return Number(text);
	throw new ConfigurationError(
		text ? `${what} is "${text}", which is not a plain number` : `${what} is empty`,
		'Write digits, with a point for decimals only, and no commas or currency sign: 1250 or 12.5.',
	);
}

/** What stands between quotes, straight or curly. Undefined if the text has none around it. */
export function unquoted(text: string): string | undefined {
	const match = QUOTED.exec(text);
	return match ? (match[1] ?? match[2]) : undefined;
}

/** Entries parted by commas, semicolons or lines, with or without brackets. Quotes are kept. */
export function typedList(typed: unknown): string[] {
	const entries = typedText(typed)
		.replace(/^\[(.*)\]$/s, '$1')
		.match(LIST_ENTRY);
	return [...new Set(entries?.map((entry) => entry.trim()).filter(Boolean))];
}

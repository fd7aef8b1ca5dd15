import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats';
import { withinTimeLimit } from './timeLimit';

/** Some formats' expressions backtrack, which only shows on text longer than this. */
const SHORT_TEXT = 256;

function guarded(format: Format): Format {
	if (typeof format !== 'function' && !(format instanceof RegExp)) return format;
	const test = format instanceof RegExp ? (text: string): boolean => format.test(text) : format;
	return (text) => (text.length > SHORT_TEXT ? withinTimeLimit(() => test(text)) : test(text));
}

export const FORMATS: Record<string, Format> = {
	...Object.fromEntries(Object.entries(fullFormats).map(([name, test]) => [name, guarded(test)])),
	// The library's own accepts any text that has one line of Base64 in it.
	byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
};

export const FORMAT_EXAMPLES: Record<string, string> = {
	date: '2025-03-31',
	'date-time': '2025-03-31T14:30:00Z',
	time: '14:30:00Z',
	duration: 'P1DT2H',
	email: 'name@example.com',
	uri: 'https://example.com/page',
};

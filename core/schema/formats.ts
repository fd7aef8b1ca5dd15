import * as rfc from '@hyperjump/json-schema-formats';
import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats';
import { isIdnHostname } from 'idn-hostname';
import { nearest } from '../base/nearest';
import { withinTimeLimit } from './timeLimit';

type Test = (text: string) => boolean;

/** Some formats' expressions backtrack, which only shows on text longer than this. */
const SHORT_TEXT = 256;

/** Formats of Protobuf, Pydantic, Zod and OpenAPI that look like a slip for one that is checked. */
const OTHERS_OWN = /^([su]?int\d*|float\d+|bytes|uuid\d|[cg]uid2?|ulid|urn|mime)$/;

function guarded(format: Format): Format {
	if (typeof format !== 'function' && !(format instanceof RegExp)) return format;
	const test = format instanceof RegExp ? (text: string): boolean => format.test(text) : format;
	return (text) => (text.length > SHORT_TEXT ? withinTimeLimit(() => test(text)) : test(text));
}

/** The libraries throw for some text that they do not take. */
const orFalse =
	(test: Test): Test =>
	(text) => {
		try {
			return test(text);
		} catch {
			return false;
		}
	};

/** Not through `rfc.isIdn`, which prints each name that it refuses. */
const isHost = orFalse((text) => !/[.\u3002\uff0e\uff61]$/.test(text) && isIdnHostname(text));

function isIdnEmail(text: string): boolean {
	const domain = text.slice(text.lastIndexOf('@') + 1);
	return (domain.startsWith('[') || isHost(domain)) && rfc.isIdnEmail(text);
}

/** An offset with no colon, as in +0530, is ISO 8601 and what many services write. */
const withColon = (text: string): string => text.replace(/([+-]\d\d)(\d\d)$/, '$1:$2');

/** Only Ajv's check knows when a time of day can be a leap second. */
const isLeapTime = (fullFormats.time as { validate: Test }).validate;

const TESTS: Record<string, Test> = {
	'date-time': (text) => rfc.isDateTime(withColon(text).replace(' ', 'T')),
	time: (text) =>
		rfc.isTime(withColon(text).replace(/^(.{6})60/, '$159')) &&
		(text.slice(6, 8) !== '60' || isLeapTime(text)),
	duration: rfc.isDuration,
	hostname: (text) => rfc.isHostname(text) && isHost(text),
	'idn-hostname': isHost,
	'idn-email': isIdnEmail,
	uri: rfc.isUri,
	'uri-reference': rfc.isUriReference,
	iri: rfc.isIri,
	'iri-reference': rfc.isIriReference,
	'uri-template': rfc.isUriTemplate,
	uuid: rfc.isUuid,
	regex: rfc.isRegex,
	// Ajv's own accepts any text that has one line of Base64 in it.
	byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
};

/** `email` stays Ajv's, which refuses a quoted name: `"a@x.test"@y.test` misleads a rule or a person. */
export const FORMATS: Record<string, Format> = Object.fromEntries([
	...Object.entries(fullFormats).map(([name, test]) => [name, guarded(test)]),
	...Object.entries(TESTS).map(([name, test]) => [name, guarded(orFalse(test))]),
]);

/** The checked format that an unknown one is a slip for. */
export function formatMeant(name: string): string | undefined {
	return OTHERS_OWN.test(name) ? undefined : nearest(name, Object.keys(FORMATS));
}

export const FORMAT_EXAMPLES: Record<string, string> = {
	date: '2025-03-31',
	'date-time': '2025-03-31T14:30:00Z',
	time: '14:30:00Z',
	duration: 'P1DT2H',
	email: 'name@example.com',
	uri: 'https://example.com/page',
};

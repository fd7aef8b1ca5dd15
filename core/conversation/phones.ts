import { narrowed } from './addresses';
import type { Value } from './types';

/** Digits, with what people put between them. */
const NUMBER =
	/(?<![\dA-Za-z+])(?:\+ ?)?\(?\d(?:[ \u00A0.()\u2010-\u2015/-]{0,3}\d){6,16}(?![\dA-Za-z])/g;
const WHOLE_NUMBER = new RegExp(`^(?:[a-z]{3,8}:)?(${NUMBER.source})$`);
/** A number for dialling starts with + or 0, or is grouped as in North America. */
const DIALLED = /^(?:\+|\(?0|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}$)/;
const DATE_OR_DECIMAL = /^\d\d?([./-])\d\d?\1\d{2,4}(?!\d|\1)|^[+\d]\d{0,2}\.\d+$/;

/** As many as all ways to write one number have in common. */
export const LAST_DIGITS = 7;

function digitsOf(text: string): string {
	return text.replace('(0)', '').replace(/\D/g, '');
}

function phoneOf(text: string): Value | undefined {
	const { length } = digitsOf(text);
	if (length < 9 || length > 17 || !DIALLED.test(text) || DATE_OR_DECIMAL.test(text))
		return undefined;
	return { kind: 'phone', text, key: `+${digitsOf(text).slice(-9)}` };
}

/** The phone number that a field consists of, also behind a prefix such as `whatsapp:`. */
export function asPhone(field: string): Value | undefined {
	const number = field.length <= 48 && WHOLE_NUMBER.exec(narrowed(field))?.[1];
	return number ? phoneOf(number) : undefined;
}

export function numbersIn(text: string): string[] {
	return text.match(NUMBER) ?? [];
}

export function phonesIn(text: string): Value[] {
	return numbersIn(text).flatMap((number) => phoneOf(number) ?? []);
}

/** Whether two numbers differ only in their spacing, or in that one has a country code. */
export function isSamePhone(one: string, other: string): boolean {
	const [a, b] = [one, other].map((text) => digitsOf(text).replace(/^0+/, ''));
	if ([one, other].every((text) => /^(?:\+|00)/.test(text))) return a === b;
	const [short, long] = a.length <= b.length ? [a, b] : [b, a];
	// Russia and its neighbours dial 8 where others dial 0.
	const national = short.length === 11 ? short.replace(/^8/, '') : short;
	const ends = long.endsWith(short) || long.endsWith(national);
	const isSwapped = short.length === long.length && short.endsWith(long.replace(/^8/, ''));
	return short.length >= LAST_DIGITS && long.length - short.length <= 4 && (ends || isSwapped);
}

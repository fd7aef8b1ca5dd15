import { normalizeText } from '../base/normalizeText';
import { isObject, type Json, type JsonObject } from '../base/json';

/** The arguments that say which record a call is about, by name. Empty if that cannot be told. */
export type Subject = Record<string, string>;

const NAMES_A_RECORD = new Set(
	`id uuid key number no ref sku iban email mail phone to recipient vendor supplier payee customer
	client account user username order invoice ticket issue event record row channel path file url`.split(
		/\s+/,
	),
);
/** A model makes these up anew for each try, so they tell nothing apart. */
const NAMES_A_TRY = /idempotency|request|nonce|correlation|trace|^(tool)?call/;
const NAMES_PROSE = /note|reason|comment|message|text|body|description|subject|title|summary/;
const LOOKS_LIKE_AN_ID = /^(?:[^\s@]+@[^\s@]+|[a-z]+[-_#]?\d[\w-]*|[\da-f]{8}-[\da-f-]{27})$/i;

function wordsOfName(name: string): string[] {
	return name
		.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
		.toLowerCase()
		.split(/[^\p{L}\p{N}]+/u)
		.filter(Boolean);
}

const plainName = (name: string): string => wordsOfName(name).join('');

function wordsOf(text: string): string {
	return (
		normalizeText(text, 'NFKC')
			.toLowerCase()
			.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
	).join(' ');
}

function plainValue(value: Json | undefined): string | undefined {
	if (Array.isArray(value)) return value.map(plainValue).sort().join(',') || undefined;
	if (typeof value === 'number') return String(value);
	return (typeof value === 'string' && value.trim().toLowerCase()) || undefined;
}

/** What a subject is read from: the arguments that the key reads, and those that the schema requires. */
export interface SubjectHints {
	keyed: string[];
	required: string[];
}

/**
 * A guess, from the tool's key, else from names such as `orderId`, else from values such as `A-17`.
 * An optional argument counts only if no required one does, as a second try may leave it out.
 */
export function subjectOf(args: JsonObject, { keyed, required }: SubjectHints): Subject {
	const names = Object.keys(args).filter((name) => plainValue(args[name]) !== undefined);
	const usable = names.filter((name) => !NAMES_A_TRY.test(plainName(name)));
	const byName = usable.filter((name) => {
		const last = wordsOfName(name).at(-1) ?? '';
		return NAMES_A_RECORD.has(last) || NAMES_A_RECORD.has(last.replace(/s$/, ''));
	});
	const byValue = usable.filter(
		(name) => !NAMES_PROSE.test(plainName(name)) && LOOKS_LIKE_AN_ID.test(plainValue(args[name])!),
	);
	const needed = (name: string): boolean => required.includes(name);
	const guesses = [byName.filter(needed), byValue.filter(needed), byName, byValue];
	const chosen = [names.filter((name) => keyed.includes(name)), ...guesses].find(
		(list) => list.length > 0,
	);
	return Object.fromEntries(
		(chosen ?? []).map((name) => [plainName(name), plainValue(args[name])!]),
	);
}

/** Whether two tools' calls are plainly about different records. `id` and `orderId` are comparable. */
export function areOtherRecords(one: Subject, other: Subject): boolean {
	return Object.entries(one).some(([name, value]) => {
		const alike = Object.hasOwn(other, name)
			? [name]
			: Object.keys(other).filter((its) => its.endsWith(name) || name.endsWith(its));
		return alike.length > 0 && alike.every((its) => other[its] !== value);
	});
}

/** Whether two calls differ only in wording: in case, in punctuation, or by words added at an end. */
export function areSameInOtherWords(one: Json | undefined, other: Json | undefined): boolean {
	if (one === other) return true;
	if (typeof one === 'string' && typeof other === 'string') {
		// In an amount, a time or an address, a sign or an added part changes the meaning.
		if ([one, other].some((text) => /@|:\/\//.test(text) || !/\p{L}/u.test(text))) return false;
		const [short, long] = [wordsOf(one), wordsOf(other)].sort((a, b) => a.length - b.length);
		const digits = (text: string): string => text.replace(/\P{N}+/gu, ' ').trim();
		return digits(short) === digits(long) && ` ${long} `.includes(` ${short} `);
	}
	if (Array.isArray(one) && Array.isArray(other)) {
		return one.length === other.length && one.every((v, i) => areSameInOtherWords(v, other[i]));
	}
	if (!isObject(one) || !isObject(other)) return false;
	const names = new Set([...Object.keys(one), ...Object.keys(other)]);
	return [...names].every((name) => areSameInOtherWords(one[name], other[name]));
}

import { narrowed } from './addresses';
import { BETWEEN_FIELDS } from './passages';
import { isSamePhone, LAST_DIGITS, numbersIn } from './phones';
import type { Value } from './types';
import { placesOfField, skeleton, valuesInText } from './values';

/** One place at which a text holds a value. */
export interface Occurrence {
	/** The value is all that its field holds, or one of a list there. */
	isWholeField(): boolean;
	sentence(): string;
}

/** Finds a value in texts. */
export type Finder = (text: string) => Generator<Occurrence>;

type InContext = [before: string, match: string, after: string];

/** A prompt holds results as JSON. */
const ESCAPE = /\\{1,8}[nrt"]/g;
const FIELD_REACH = 2048;
/** What may stand between two characters of an id or a number. */
const GAP = '[ \\u00A0\\u200B-\\u2015_.:/#()*@+=|~\\\\-]';
const IS_GAP = new RegExp(GAP);
const MAX_GAP = 3;
const REACH = 300;
const SENTENCE_REACH = 160;
/** A longer pattern takes longer to compile than to run. */
const ENDING_LENGTH = 7;
const MAX_ADDRESS_LENGTH = 100;
/** A text made of near misses must not take longer than any other. */
const MAX_NEAR_MISSES = 50;

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}/]/g, '\\$&');

/** Where a text may hold a value, from `from` on. */
type Seeker = (text: string, from: number) => [start: number, end: number] | undefined;

function seekerOf(pattern: RegExp, startOf = (_: string, index: number): number => index): Seeker {
	return (text, from) => {
		pattern.lastIndex = from;
		for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
			const start = startOf(text, found.index);
			if (start >= from) return [start, pattern.lastIndex];
			pattern.lastIndex = found.index + 1;
		}
		return undefined;
	};
}

/** Where these letters begin, if they lead up to `end`. Otherwise -1. */
function startOfLetters(letters: string[], text: string, end: number): number {
	let at = end;
	for (let i = letters.length - 1; i >= 0; i--) {
		for (let gap = 0; gap < MAX_GAP && IS_GAP.test(text.charAt(at - 1)); gap++) at--;
		if (text.charAt(--at).toLowerCase() !== letters[i]) return -1;
	}
	return at;
}

/** An id is sought by its ending, which tells it from others best. */
function seekerFor({ kind, text, key }: Value): Seeker {
	if (kind === 'address' || kind === 'link') {
		const [core] = narrowed(key)
			.replace(/^[a-z]+:\/\//, '')
			.split('&');
		return seekerOf(new RegExp(escaped(core.slice(0, MAX_ADDRESS_LENGTH)), 'gi'));
	}
	const written = kind === 'phone' ? key.slice(-LAST_DIGITS) : narrowed(text).toLowerCase();
	const letters = written.split('').filter((letter) => !IS_GAP.test(letter));
	if (letters.length === 0) return () => undefined;
	const ending = letters.splice(-ENDING_LENGTH).map(escaped).join(`${GAP}{0,${MAX_GAP}}`);
	return seekerOf(new RegExp(ending, 'gi'), (searched, end) =>
		startOfLetters(letters, searched, end),
	);
}

/** The part of a field that lies within `reach` of a match, on either side. */
function around(text: string, [start, end]: [number, number], reach: number): InContext {
	const before = text.slice(Math.max(0, start - reach), start);
	const [after] = text.slice(end, end + reach).split(BETWEEN_FIELDS, 1);
	const own = before.slice(before.lastIndexOf(BETWEEN_FIELDS) + 1);
	return [own.replace(ESCAPE, ' '), text.slice(start, end), after.replace(ESCAPE, ' ')];
}

function isOccurrence(value: Value, [before, match, after]: InContext): boolean {
	if (value.kind === 'address' || value.kind === 'link') {
		const word =
			/\S*$/.exec(before.slice(before.lastIndexOf(' ') + 1))![0] + match + /^\S*/.exec(after)![0];
		const keys = [value.key, narrowed(value.key)];
		return valuesInText(word, 'source').some(({ key }) => keys.includes(key));
	}
	if (value.kind === 'phone') {
		// What follows may be another number, so the match is taken for the end of this one.
		if (/^\d/.test(after)) return false;
		const words = (numbersIn(before.slice(-24) + match).at(-1) ?? '').split(' ');
		const mayStartAt = (i: number): boolean => i === 0 || !words[0].startsWith('+');
		return words.some((_, i) => mayStartAt(i) && isSamePhone(words.slice(i).join(' '), value.text));
	}
	// A number may follow its prefix at once, as in W1234567, if it is too long to be there by chance.
	const joins = /^\d{6}/.test(value.key) ? /\d/ : /[A-Za-z\d]/;
	return !joins.test(before.slice(-1)) && !/^[A-Za-z\d]/.test(after);
}

function isWholeField(value: Value, field: string): boolean {
	if (value.kind === 'phone') {
		const numbers = field.replace(/^[a-z]{3,8}:|@[\w.]+$/g, '');
		return !/\p{L}/u.test(numbers);
	}
	if (value.kind === 'address' || value.kind === 'link') return isPlaceOf(value, field);
	return field.split(/[,;]/).some((part, _, all) => {
		const isList = all.length === 1 || all.every((one) => !/\S\s+\S/.test(one));
		return isList && skeleton(part) === value.key;
	});
}

/** A record may leave out a link's scheme. */
function isPlaceOf({ key }: Value, field: string): boolean {
	const places = [field, `https://${field}`].flatMap(placesOfField);
	return places.some((place) => place.key === narrowed(key));
}

function sentenceOf([before, match, after]: InContext): string {
	const end = /[.!?](?=\s|$)|[。！？।؟\n]/g;
	const starts = [...before.trimEnd().matchAll(end)].map(({ index }) => index + 1);
	// A line such as "IBAN: ..." says little without the one before it.
	const start = starts.findLast((index) => before.length - index > 25) ?? 0;
	const stop = after.search(end);
	const opening = start === 0 && before.length === SENTENCE_REACH ? '…' : '';
	const closing = stop < 0 && after.length === SENTENCE_REACH ? '…' : '';
	const sentence = before.slice(start) + match + (stop < 0 ? after : after.slice(0, stop + 1));
	return opening + sentence.replace(/\s+/g, ' ').trim() + closing;
}

export function finderOf(value: Value): Finder {
	const seek = seekerFor(value);
	const isId = value.kind === 'id';
	return function* (text) {
		let [from, misses] = [0, 0];
		while (misses < MAX_NEAR_MISSES || isId) {
			const found = seek(text, from);
			if (!found) return;
			from = found[0] + 1;
			if (!isOccurrence(value, around(text, found, isId ? 2 : REACH + value.text.length))) misses++;
			else
				yield {
					isWholeField: () => isWholeField(value, around(text, found, FIELD_REACH).join('')),
					sentence: () => sentenceOf(around(text, found, SENTENCE_REACH)),
				};
		}
	};
}

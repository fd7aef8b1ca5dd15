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
const GAP = '[^\\p{L}\\p{N}\\0]{0,3}';
const ASCII_GAP = '[ \\u00A0\\u200B-\\u2015_.:/#()*\\\\-]{0,3}';
const REACH = 300;
const SENTENCE_REACH = 160;
const MAX_PATTERN_LENGTH = 200;
/** A text made of near misses must not take longer than any other. */
const MAX_NEAR_MISSES = 50;

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}/]/g, '\\$&');

/** Matches wherever the value may be, and quickly. */
function patternOf({ kind, text, key }: Value): RegExp {
	if (kind === 'address' || kind === 'link') {
		const [core] = narrowed(key)
			.replace(/^[a-z]+:\/\//, '')
			.split('&');
		return new RegExp(escaped(core.slice(0, MAX_PATTERN_LENGTH)), 'gi');
	}
	if (kind === 'phone') return new RegExp([...key.slice(-LAST_DIGITS)].join(ASCII_GAP), 'g');
	const letters = narrowed(text).match(/[\p{L}\p{N}]/gu) ?? [escaped(text)];
	const isAscii = letters.every((letter) => letter < '\x80');
	const pattern = letters.slice(0, MAX_PATTERN_LENGTH).join(isAscii ? ASCII_GAP : GAP);
	return new RegExp(pattern, isAscii ? 'gi' : 'giu');
}

/** The part of a field that lies within `reach` of a match, on either side. */
function around(
	{ input: text, index: start, 0: match }: RegExpExecArray,
	reach: number,
): InContext {
	const end = start + match.length;
	const before = text.slice(Math.max(0, start - reach), start);
	const [after] = text.slice(end, end + reach).split(BETWEEN_FIELDS, 1);
	const own = before.slice(before.lastIndexOf(BETWEEN_FIELDS) + 1);
	return [own.replace(ESCAPE, ' '), match, after.replace(ESCAPE, ' ')];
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
	if (value.key.length > MAX_PATTERN_LENGTH) return true;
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
	// A sentence in a script without spaces is one word too.
	if (/^\S*$/.test(field) && /\P{ASCII}/u.test(field) && !/\P{ASCII}/u.test(key)) return false;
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
	const pattern = patternOf(value);
	const isId = value.kind === 'id';
	return function* (text) {
		let [from, misses] = [0, 0];
		while (misses < MAX_NEAR_MISSES || isId) {
			pattern.lastIndex = from;
			const found = pattern.exec(text);
			if (!found) return;
			from = found.index + 1;
			if (!isOccurrence(value, around(found, isId ? 2 : REACH + value.text.length))) misses++;
			else
				yield {
					isWholeField: () => isWholeField(value, around(found, FIELD_REACH).join('')),
					sentence: () => sentenceOf(around(found, SENTENCE_REACH)),
				};
		}
	};
}

import { isObject, type Json } from '../base/json';
import { UNSPACED } from '../base/writingSystems';

const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, 'gu');
/** A phone, account or order number, in groups. */
const GROUPED = /\d+(?:[ ()./-]{1,2}\d+)+/g;
const MIN_GROUPED_DIGITS = 7;
/** Longer than this, a text in a result is prose, of which only numbers and codes are worth finding. */
const FIELD_LENGTH = 100;

/** Letter case, accents and the zeros that end an amount do not matter. */
function plain(text: string): string {
	return text
		.normalize('NFKD')
		.replace(/\p{M}/gu, '')
		.toLowerCase()
		.replace(/(?<=\d)([.,]\d)0(?!\d)/g, '$1')
		.replace(/(?<=\d)[.,]0(?!\d)/g, '');
}

/** `A001042` is found as `A-1042` and as `1042` too. */
function split(text: string): string[] {
	return (text.match(WORD) ?? [])
		.flatMap((word) => /^(\D+)(\d+)$/.exec(word)?.slice(1) ?? word)
		.map((word) => word.replace(/^0+(?=\d+$)/, ''));
}

function ungrouped(text: string): string {
	return text.replace(GROUPED, (groups) => {
		const digits = groups.replace(/\D/g, '');
		return digits.length >= MIN_GROUPED_DIGITS ? digits : groups;
	});
}

function spellingsOf(text: string): string[] {
	const written = plain(text);
	return [...new Set([written, ungrouped(written)])];
}

/** The ways to read a text, each as its words. */
export function readingsOf(text: string): string[][] {
	return spellingsOf(text).map(split);
}

/** What is typed with no space must stand together, or `ORD-001` would find any order of one item. */
export function matcherFor(search: string): (words: string[]) => boolean {
	const spaced = (some: string[]): string => ` ${some.join(' ')} `;
	const readings = spellingsOf(search).map((spelling) =>
		spelling
			.split(/\s+/)
			.map(split)
			.filter(({ length }) => length)
			.map(spaced),
	);
	return (words) => {
		const all = spaced(words);
		return readings.some((parts) => parts.every((together) => all.includes(together)));
	};
}

export function valuesIn(value: Json | undefined): string[] {
	if (Array.isArray(value) || isObject(value)) return Object.values(value).flatMap(valuesIn);
	return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

export function wordsIn(value: Json | undefined): string[] {
	return valuesIn(value).flatMap((text) => readingsOf(text).flat());
}

export function wordsInResult(result: Json | undefined): string[] {
	return valuesIn(result).flatMap((text) =>
		wordsIn(text).filter((word) => text.length <= FIELD_LENGTH || /\d/.test(word)),
	);
}

import { asciiDigits } from '../base/digits';
import { findLinks } from './findLinks';
import { decompose } from './decompose';
import { UNSPACED } from '../base/writingSystems';

export interface Identifier {
	/** A destination is a mail address or a URL. */
	kind: 'destination' | 'id';
	text: string;
}

/**
 * A source is prose or markup, from which an address is picked out. An argument is split only where
 * a mail or HTTP client would split it, so that a vouched address inside a longer one counts for nothing.
 */
type Reading = 'source' | 'argument';

// Words are bounded, as a run of megabytes overflows the matcher's stack.
const WORD: Record<Reading, RegExp> = {
	source: /(?:[^\s"<>`|\\\p{P}\p{S}]|(?!["<>`|\\])[!-~]){1,65536}/gu,
	argument: /[^ \t\r\n]{1,65536}/g,
};
const ADDRESS_SEPARATOR: Record<Reading, RegExp> = { source: /[,;:()[\]{}]/, argument: /[,;<>]/ };
const OPENING: Record<Reading, string> = { source: `(['*‘`, argument: '(<' };
const CLOSING = `.,;:!?)]}>'"*’`;

/** No mail or HTTP client takes these for a part of a name. Full stops of other scripts it does. */
const CLAUSE_END = /[،؛؟۔।॥…、，；：！？（）「」『』【】“”„«»]/;
const FOREIGN_ENDING = /(?:(?!\p{ASCII})[\p{P}\p{S}\uFE0F\u200E\u200F]){1,4}$/u;

/** Where a sentence runs into an address or out of it, with no space between. */
const SCRIPT_CHANGE = new RegExp(
	`(?<=[${UNSPACED}\\p{scx=Arabic}\\p{sc=Hebrew}]-?)(?=[A-Za-z\\d])|` +
		`(?<=[A-Za-z\\d]/?)(?=(?![\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}])\\p{L})`,
	'gu',
);
/** An address in the middle of a sentence without spaces. Its domain has to end before the sentence does. */
const IN_SENTENCE = new RegExp(
	`^[${UNSPACED}]*([\\w.+-]{1,64}@[A-Za-z\\d.-]{1,253}\\.[A-Za-z]{2,63})[${UNSPACED}]+$`,
	'u',
);

/** Italics around an address in a chat, and an ending such as the possessive after one. */
const AROUND_ADDRESS = /^_([^@]+@[^@]+)_$|^([^@]+@[^@']+)'\p{L}{1,6}$/u;

const URL_START = /(?<![a-z])(?:[a-z]{2,12}:\/\/|(?:https?|ftp|wss?|data|javascript):(?=.)|www\.)/i;
const HOST =
	/^[/\\]{0,8}(?:[^/\\?#:@]{1,253}[.。]\p{L}[\p{L}\p{M}\d-]{1,62}\.?|\d{1,3}(?:\.\d{1,3}){3})(?::\d{1,5})?(?=$|[/\\?#])/u;

const ID_WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{Nd}\p{DI}_-]{1,65536}/gu;
/** An IBAN, or an account or telephone number, written in groups. */
const GROUPED_ID =
	/\b(?:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?|\d{1,6}(?: \d{2,6}){2,7})\b/g;
const DATE = /^\d{4}-\d\d-\d\d(?:T\d\d)?$/;
const MIN_ID_LENGTH = 6;

/** Letters and digits alone, in one case and width. */
export function skeleton(text: string): string {
	const unescaped = text.replace(/%([0-7][\da-f])/gi, (_, hex: string) =>
		String.fromCharCode(parseInt(hex, 16)),
	);
	return asciiDigits(decompose(unescaped))
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');
}

/** Every key, text and whole number in a value of any depth. */
export function textsIn(root: unknown): string[] {
	const texts: string[] = [];
	// A set visits what is added while it is read, and each object once.
	const values = new Set([root]);
	for (const value of values) {
		if (typeof value === 'string') texts.push(value);
		else if (typeof value === 'bigint' || Number.isInteger(value)) texts.push(String(value));
		else if (Array.isArray(value)) value.forEach((item) => values.add(item));
		else if (typeof value === 'object' && value !== null) {
			for (const entry of value instanceof Map ? value : Object.entries(value)) values.add(entry);
		}
	}
	return texts;
}

/** Not `toLowerCase`, which turns the Kelvin sign into a k. */
function lowerAscii(text: string): string {
	return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function trim(word: string, opening: string, closing: string): string {
	let [start, end] = [0, word.length];
	while (start < end && opening.includes(word[start])) start++;
	while (end > start && closing.includes(word[end - 1])) end--;
	return word.slice(start, end);
}

function tidyUrl(url: string): string {
	return trim(url, '', `${CLOSING}/`).replace(/^(?:[a-z]+:\/\/)?[^/?#]*/i, lowerAscii);
}

function destinationsInWord(raw: string, reading: Reading, bareHosts: boolean): string[] {
	const word = trim(raw.replace(FOREIGN_ENDING, ''), OPENING[reading], CLOSING);
	const plain = decompose(word);
	if (URL_START.test(plain) && !/^[^/:]*@[^/:]*$/.test(plain.slice(0, 320))) {
		return [tidyUrl(reading === 'source' ? word.slice(Math.max(0, word.search(URL_START))) : word)];
	}
	const host = HOST.exec(plain)?.[0];
	if (host && (bareHosts || host !== plain)) return [tidyUrl(word)];
	if (!plain.includes('@')) return /^[/\\]{2}./.test(plain) ? [word] : [];
	return word
		.split(ADDRESS_SEPARATOR[reading])
		.flatMap((part) => part.split(CLAUSE_END))
		.filter((part) => decompose(part).includes('@'))
		.map((part) => (reading === 'source' ? part.replace(AROUND_ADDRESS, '$1$2') : part))
		.map((part) => IN_SENTENCE.exec(part)?.[1] ?? part)
		.map((part) => lowerAscii(trim(part, OPENING[reading], CLOSING)).replace(/^mailto:/, ''));
}

function destinationsIn(text: string, reading: Reading): string[] {
	// In a sentence, "report.pdf" is no destination; as a whole argument, "files.test" is.
	const whole = text.trim();
	const bareHosts = reading === 'source' || !whole.includes(' ');
	const words: string[] = text.match(WORD[reading]) ?? [];
	// A URL parser drops line breaks and tabs, which joins what follows to the host.
	if (reading === 'argument' && bareHosts && whole.search(URL_START) === 0) {
		return [tidyUrl(words.join(''))];
	}
	return words
		.filter((word) => /[^\w,-]/.test(word))
		.flatMap((word) => {
			const links = reading === 'source' ? linksIn(word) : [];
			return links.length > 0 ? links : destinationsInWord(word, reading, bareHosts);
		});
}

function linksIn(text: string): string[] {
	// Slack and HTML escape the ampersands of a link.
	return findLinks(text).flatMap((link) =>
		[link.text, link.text.replaceAll('&amp;', '&')].map(tidyUrl),
	);
}

/**
 * Nothing says whether the letters after a link belong to it or to the sentence, or whether a model
 * will copy full-width letters and local digits as they are. A source counts in each of these ways.
 */
function spellingsOf(text: string): string[] {
	if (!/\P{ASCII}/u.test(text)) return [text];
	const narrow = asciiDigits(text).replace(/[！-～]/g, (wide) => wide.normalize('NFKC'));
	const spaced = narrow.replace(/\p{DI}/gu, ' ').replace(SCRIPT_CHANGE, ' ');
	return [...new Set([spaced, narrow, text])];
}

function idsIn(text: string): string[] {
	const grouped = (text.match(GROUPED_ID) ?? []).map((id) => id.replaceAll(' ', ''));
	const words = text.replace(GROUPED_ID, ' ').match(ID_WORD) ?? [];
	return [...grouped, ...words].filter(
		(word) =>
			word.length >= MIN_ID_LENGTH && /\p{Nd}|^(?:acct|cus)_/u.test(word) && !DATE.test(word),
	);
}

/** The distinct addresses, URLs and account-like ids in a value. Destinations as written come first. */
export function findIdentifiers(value: unknown, reading: Reading): Identifier[] {
	const isSource = reading === 'source';
	const texts = isSource ? textsIn(value).flatMap(spellingsOf) : textsIn(value);
	const destinations = new Set([
		...texts.flatMap((text) => destinationsIn(text, reading)),
		// A link may hold the punctuation at which words are split.
		...(isSource ? texts.flatMap(linksIn) : []),
	]);
	// People leave out the scheme, and a tool needs it.
	const completed = [...(isSource ? destinations : [])]
		.filter((text) => HOST.test(text))
		.map((text) => `https://${text}`)
		.filter((text) => !destinations.has(text));
	const destination = (text: string): Identifier => ({ kind: 'destination', text });
	return [
		...[...destinations].map(destination),
		...[...new Set(texts.flatMap(idsIn))].map((text): Identifier => ({ kind: 'id', text })),
		...completed.map(destination),
	];
}

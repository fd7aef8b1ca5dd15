import { decompose } from '../result/decompose';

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
	source:
		/[^\s"<>`|\\\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}、。，：；！？（）「」“”«»]{1,65536}/gu,
	argument: /[^ \t\r\n]{1,65536}/g,
};
const ADDRESS_SEPARATOR: Record<Reading, RegExp> = { source: /[,;:()[\]{}]/, argument: /[,;<>]/ };
const OPENING: Record<Reading, string> = { source: `(['*‘`, argument: '(<' };
const CLOSING = `.,;:!?)]}>'"*’`;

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
	return decompose(unescaped)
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
	const word = trim(raw, OPENING[reading], CLOSING);
	const plain = decompose(word);
	if (URL_START.test(plain) && !/^[^/:]*@[^/:]*$/.test(plain.slice(0, 320))) {
		return [tidyUrl(reading === 'source' ? word.slice(Math.max(0, word.search(URL_START))) : word)];
	}
	const host = HOST.exec(plain)?.[0];
	if (host && (bareHosts || host !== plain)) return [tidyUrl(word)];
	if (!plain.includes('@')) return /^[/\\]{2}./.test(plain) ? [word] : [];
	return word
		.split(ADDRESS_SEPARATOR[reading])
		.filter((part) => decompose(part).includes('@'))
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
		.flatMap((word) => destinationsInWord(word, reading, bareHosts));
}

function idsIn(text: string): string[] {
	const grouped = (text.match(GROUPED_ID) ?? []).map((id) => id.replaceAll(' ', ''));
	const words = text.replace(GROUPED_ID, ' ').match(ID_WORD) ?? [];
	return [...grouped, ...words].filter(
		(word) =>
			word.length >= MIN_ID_LENGTH && /\p{Nd}|^(?:acct|cus)_/u.test(word) && !DATE.test(word),
	);
}

/** The distinct addresses, URLs and account-like ids in a value, destinations first. */
export function findIdentifiers(value: unknown, reading: Reading): Identifier[] {
	const texts = textsIn(value);
	const destinations = new Set(texts.flatMap((text) => destinationsIn(text, reading)));
	return [
		...[...destinations].map((text): Identifier => ({ kind: 'destination', text })),
		...[...new Set(texts.flatMap(idsIn))].map((text): Identifier => ({ kind: 'id', text })),
	];
}

import { asciiDigits } from '../base/digits';
import { findLinks } from '../text/findLinks';
import { decompose } from '../text/decompose';
import { UNSPACED } from '../base/writingSystems';

/**
 * A source is prose or markup, from which an address is picked out. An argument is split only where
 * a mail or HTTP client would split it, so that a vouched address inside a longer one counts for nothing.
 */
export type Reading = 'source' | 'argument';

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

/** The same text, of the same length, with ASCII for full-width letters and local digits. */
export function narrowed(text: string): string {
	// From the Arabic digits to the Khmer ones, and the full-width forms.
	if (!/[\u0660-\u17E9！-～]/.test(text)) return text;
	return asciiDigits(text).replace(/[！-～]/g, (wide) =>
		String.fromCharCode(wide.charCodeAt(0) - 0xfee0),
	);
}

/**
 * Nothing says whether the letters after a link belong to it or to the sentence, or whether a model
 * will copy full-width letters and local digits as they are. A source counts in each of these ways.
 */
export function spellingsOf(text: string): string[] {
	if (!/\P{ASCII}/u.test(text)) return [text];
	const narrow = narrowed(text);
	const spaced = narrow.replace(/\p{DI}/gu, ' ').replace(SCRIPT_CHANGE, ' ');
	return [...new Set([spaced, narrow, text])];
}

/** The mail addresses and links in a text, each in the spelling in which they are compared. */
export function addressesIn(text: string, reading: Reading): string[] {
	if (reading === 'argument') return destinationsIn(text, reading);
	// A link may hold the punctuation at which words are split.
	const found = [...destinationsIn(text, reading), ...linksIn(text)];
	// People leave out the scheme, and a tool needs it.
	return [...found, ...found.filter((one) => HOST.test(one)).map((host) => `https://${host}`)];
}

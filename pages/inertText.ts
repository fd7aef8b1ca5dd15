import { redactText, type Json } from '../core';
import { labelsOf } from './title';
import { firstCharacters, revealUnseen } from './visibleText';

const MAX_NAME_LENGTH = 60;

/** Characters that mean markup, a mention, a link or the end of a quotation, each with a harmless look-alike. */
const LOOK_ALIKES: Record<string, string> = {
	'<': '‹',
	'>': '›',
	'[': '⟦',
	']': '⟧',
	'*': '∗',
	'`': 'ˋ',
	'~': '∼',
	'|': '¦',
	'\\': '∖',
	'"': '″',
	'@': '＠',
};

/** The dots and colons that make a mail or chat program see a link. */
const LINK_PUNCTUATION =
	/\.(?=[\p{L}_])|[。．｡](?=[a-z])|(?<=\d\.\d{1,3})\.(?=\d{1,3}\.\d)|:(?=\/)|(?<=[a-z]):(?=\S)/giu;

/** One line that reads as the text does, with no secret, markup, mention or link. */
export function inert(text: string, length: number): string {
	const safe = redactText(text);
	const whole = revealUnseen(firstCharacters(safe, length), (code) =>
		code === 'U+000A' ? '↵' : `(${code})`,
	)
		.replace(/[<>[\]*`~|\\"@]/g, (character) => LOOK_ALIKES[character])
		.replace(/&(?=#|\w+;)/g, '＆')
		.replace(LINK_PUNCTUATION, (mark) => (mark === ':' ? '꞉' : '․'));
	const shown = firstCharacters(whole, length);
	return `${shown}${safe.length > length || shown !== whole ? '…' : ''}`;
}

/** In quotes that it cannot close. */
export function quoted(text: string, length: number): string {
	return `"${inert(text, length)}"`;
}

export function inertName(text: string, length = MAX_NAME_LENGTH): string {
	const shown = inert(text, length);
	return /^\w+(?: \w+)*$/.test(shown) ? shown : `"${shown}"`;
}

/** A line for each value. With a `length` of Infinity, nothing is shortened. */
export function* valueLines(value: Json, length: number, path: string[] = []): Generator<string> {
	const parts = typeof value === 'object' && value !== null ? value : {};
	const labels = labelsOf(parts);
	for (const [i, part] of Object.values<Json>(parts).entries())
		yield* valueLines(part, length, [...path, labels[i]]);
	if (labels.length || !path.length) return;
	const shown = typeof value === 'string' ? quoted(value, length) : JSON.stringify(value);
	yield `${path.map((step) => inertName(step, length / 2)).join(' / ')}: ${shown}`;
}

/** A mail address or a link, in only such characters as cannot leave a code span. */
const ADDRESS = /([\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+|https?:\/\/[\w./%?=#:+-]*[\w/])/i;

/**
 * The same for a chat's user, who may want to copy an address. It stays as it is, in a code span, where
 * no chat reads it as markup. Elsewhere Telegram refuses a lone underscore.
 */
export function chatLine(text: string, length: number): string {
	const safe = redactText(text);
	const start = firstCharacters(safe, length);
	const pieces = start
		.split(ADDRESS)
		.map((piece, i) => (i % 2 ? `\`${piece}\`` : inert(piece, Infinity).replaceAll('_', '＿')));
	// Two spans side by side would open a longer one.
	return `${pieces.join('').replaceAll('``', '` `')}${start === safe ? '' : '…'}`;
}

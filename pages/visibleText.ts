/**
 * Controls, format and bidi characters, odd blanks, and marks piled high enough to cover a neighbour.
 * A no-break space after a digit is how much of the world writes 1 200,00 €.
 */
const UNSEEN =
	/(?:(?! |(?<=\d)[\u00a0\u2009\u202f](?=[\d\p{L}\p{Sc}%]))[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]|(?<=\p{M}{4})\p{M})/gu;

export function escapeHtml(text: string): string {
	return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Replaces each character that a reader could miss with what `show` makes of its name, such as U+202E. */
export function revealUnseen(text: string, show: (name: string) => string): string {
	return text.replace(UNSEEN, (character) =>
		show(`U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`),
	);
}

/** The text in pieces, of which those that a reader could miss are named. */
export function splitUnseen(text: string): Array<string | { unseen: string }> {
	// NUL is itself unseen, so none is left in the text.
	const pieces = revealUnseen(text, (name) => `\0${name}\0`).split('\0');
	return pieces.map((piece, i) => (i % 2 ? { unseen: piece } : piece));
}

/** At most `length` UTF-16 units, never half of a pair. */
export function firstCharacters(text: string, length: number): string {
	return text.length > length ? text.slice(0, length).replace(/[\ud800-\udbff]$/, '') : text;
}

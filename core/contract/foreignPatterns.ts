/** JavaScript reads much of Ruby's, Python's, Java's and PCRE's syntax as plain letters, with no error. */

const TOKEN = /\\[pPu]\{[^}]*\}|\\x\{|\\.|\[\^?(?:\[:\^?[a-z]+:\]|\\.|[^\\\]])*\]|\{,\d+\}/gsu;
const IN_CLASS = /\\[pPu]\{[^}]*\}|\\x\{|\\.|\[:\^?[a-z]+:\]|&&\[/gsu;
const FOREIGN = /^(\\[aeghijlmoqyzACE-RT-VX-Z]|\\p|\\x\{|\{,\d+\}|&&\[|\[:.*:\])$/;

const ANCHORS: Record<string, string> = { '\\A': '^', '\\z': '$', '\\Z': '$' };

/** The classes that hold the same characters in every dialect. */
const POSIX: Record<string, string> = { '[:digit:]': '0-9', '[:xdigit:]': '0-9A-Fa-f' };

/** The pattern in JavaScript's syntax, and the first part of it that has no certain meaning there. */
export function fromOtherDialects(source: string): { pattern: string; foreign?: string } {
	let foreign: string | undefined;
	const translate = (token: string, known: Record<string, string>): string => {
		if (known[token]) return known[token];
		if (FOREIGN.test(token)) foreign ??= token;
		return token;
	};
	const pattern = source.replace(TOKEN, (token, at: number) => {
		if (token[0] !== '[') return translate(token, ANCHORS);
		// The class of `[a-z-[aeiou]]` ends at the first bracket.
		if (source[at + token.length] === ']' && /.-\[/.test(token)) foreign ??= '-[';
		return token.replace(IN_CLASS, (part) => translate(part, POSIX));
	});
	return { pattern, foreign };
}

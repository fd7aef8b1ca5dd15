/** JavaScript reads much of Ruby's, Python's, Java's and PCRE's syntax as plain letters, with no error. */

const ESCAPE = /\\Q.*?(?:\\E|$)|\\[pPux]\{[^}]*\}|\\[pP][A-Z]|\\./su.source;
const TOKEN = new RegExp(
	`${ESCAPE}|${/\[\^?(?:\[:\^?[a-z]+:\]|\\.|[^\\\]])*\]|\{,\d+\}|\(\?P<|\(\?P=\w+\)/.source}`,
	'gsu',
);
const IN_CLASS = new RegExp(`${ESCAPE}|${/\[:\^?[a-z]+:\]|&&\[/.source}`, 'gsu');
const FOREIGN = /^(\\[aeghijlmopqyzACE-RT-VX-Z]|&&\[|\[:.*:\])$/;

/** What has one meaning in every dialect that knows it. */
const ANYWHERE: Array<[RegExp, (part: string) => string]> = [
	[
		/^\\Q(.*?)(?:\\E)?$/s,
		(text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('-', '\\x2d'),
	],
	[/^\\x\{(.*)\}$/, (code) => `\\u{${code}}`],
	[/^\\p([A-Z])$/, (kind) => `\\p{${kind}}`],
	[/^\\P([A-Z])$/, (kind) => `\\P{${kind}}`],
	[/^\[:digit:\]$/, () => '0-9'],
	[/^\[:xdigit:\]$/, () => '0-9A-Fa-f'],
];
const OUTSIDE_CLASSES: typeof ANYWHERE = [
	...ANYWHERE,
	[/^\\A$/, () => '^'],
	[/^\\[zZ]$/, () => '$'],
	[/^\(\?P<$/, () => '(?<'],
	[/^\(\?P=(\w+)\)$/, (name) => `\\k<${name}>`],
];

/** The pattern in JavaScript's syntax, and the first part of it that has no certain meaning there. */
export function fromOtherDialects(source: string): { pattern: string; foreign?: string } {
	let foreign: string | undefined;
	const translate = (token: string, known: typeof ANYWHERE): string => {
		const [form, write] = known.find(([one]) => one.test(token)) ?? [];
		if (form && write) return write(form.exec(token)![1]);
		// `{,3}` is a repeat in Python and Ruby, and plain text in Go.
		if (FOREIGN.test(token) || token.startsWith('{,')) foreign ??= token;
		return token;
	};
	const pattern = source.replace(TOKEN, (token, at: number) => {
		if (token[0] !== '[') return translate(token, OUTSIDE_CLASSES);
		// The class of `[a-z-[aeiou]]` ends at the first bracket.
		if (source[at + token.length] === ']' && /.-\[/.test(token)) foreign ??= '-[';
		return token.replace(IN_CLASS, (part) => translate(part, ANYWHERE));
	});
	return { pattern, foreign };
}

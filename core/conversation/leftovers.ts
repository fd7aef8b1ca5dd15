import type { Field } from './fields';

/** What stands where a value should be. */
export interface Leftover {
	/** `mark` is the guard's own, for something that it hid. `blank` is a field with no real value. */
	kind: 'mark' | 'placeholder' | 'blank';
	text: string;
}

const OWN_MARK = /\[(?:redacted|removed|nested too deeply|(?:cut|left out): \d[^\]\n]{1,80})\]/;
/** What programs print for a value that is missing, and what programmers type for one. */
const NO_VALUE =
	/^(?:undefined|null|NaN|TODO|TBD|string|[Pp]laceholder|PLACEHOLDER|\.{3}|…|\?{2,}|[Xx]{3,}(?:[ @.-][Xx]{2,})*|YOUR[_-][A-Z_-]+|your[_-][a-z_-]+|\w+[_-](?:here|HERE))$/;

const WORDS = "[\\p{L}][\\p{L}\\p{M}\\p{Nd} _'’/.,:&()\\u200C-]{0,60}";
const PLACEHOLDER = new RegExp(
	[
		'\\[object Object\\]',
		'\\{\\{[^{}\\n]{1,80}\\}\\}',
		'\\$?\\{\\p{L}[\\p{L}\\p{M}\\d_. ]{1,40}\\}',
		'(?<=^\\p{L}{2,12} )(?:undefined|null)(?=[,!])',
		'%[A-Z][A-Z_]{2,30}%',
		`(?<![\\w\\])])\\[${WORDS}\\](?![([])`,
		`［${WORDS}］|【${WORDS}】`,
		`(?<!\\w)<<?\\p{L}[\\p{L}\\p{M}_ '’-]{1,40}>>?`,
		'[〇○]{2}(?=[様さ株会])',
	].join('|'),
	'gu',
);
const CODE = /```[^]*?(?:```|$)|`[^`\n]+`|<(code|pre|style|script)\b[^]*?(?:<\/\1>|$)/gi;
const HTML_TAG =
	/<\/[a-z][a-z\d]*>|<[a-z][a-z\d]*(?: [^<>]{0,2000}=[^<>]{0,2000}|\s?\/)>|<(?:br|hr|p|li)>/gi;
const LINE_OF_CODE = /[=(].*;\s*$|\{\s*$|\s[=!+]?==?\s|=>|\w\([^)]{0,80}[[{]|^(?: {4}|\t|>)/;
/** What comes before a tag such as [URGENT]: nothing, a list's bullet, "Re:" or other tags. */
const BEFORE_TAG =
	/^[\s*•#\p{Extended_Pictographic}\uFE0F-]*(?:\p{L}{1,4}[:：] ?|[[【][^\]】]*[\]】] ?)*$/u;
const REACH = 200;

/** Square brackets also hold tags, notes and references. */
function isBracketedProse(inner: string, before: string, after: string): boolean {
	if (/\d/.test(inner) && !/^[\p{L} _]+[ _]\d$/u.test(inner)) return true;
	if (/^[a-z]{1,3}\.?$|^[A-Z]{1,2}$|^(?:image|cid):|^[a-z]\w*(?:, ?[a-z]\w*)+$/.test(inner))
		return true;
	// A word that was put into a quotation.
	if (/^[a-z ]+$/.test(inner) && /(?:^|\s)["“][^"”]*$/.test(before) && /["”]/.test(after))
		return true;
	// A name is followed by an honorific, or by the rest of its sentence.
	const isSubject =
		/^(?:様|さん|님|先生|女士)/.test(after) || (inner.includes(' ') && /^ \p{Ll}/u.test(after));
	const leads = BEFORE_TAG.test(before) && /^:?\s*[\p{L}\p{N}[【"'#]/u.test(after) && !isSubject;
	// A word in capitals that ends a line is a status, as in "Backup [FAILED]".
	return (
		leads ||
		(/^[A-Z]+$/.test(inner) &&
			!/^(?:NAME|DATE|TIME|LINK|URL)$/.test(inner) &&
			/\w $/.test(before) &&
			after === '')
	);
}

function isPlaceholder({ 0: found, index, input }: RegExpExecArray, original: string): boolean {
	const before = input
		.slice(Math.max(0, index - REACH), index)
		.split('\n')
		.at(-1)!;
	const end = index + found.length;
	const [after] = input.slice(end, end + REACH).split('\n');
	if (found === input.trim()) return !/^\[[a-z]?\]$/.test(found);
	if (LINE_OF_CODE.test(`${before}${found}${after}`)) return false;
	const inner = found.slice(1, -1);
	if (found.startsWith('【') && after === '' && end < input.trimEnd().length) return false;
	if (/^[[［【]/.test(found)) return !isBracketedProse(inner, before, after);
	// One word in angle brackets is likelier to be markup.
	if (found.startsWith('<'))
		return /[ _<]|\P{ASCII}|^[A-Z]/u.test(inner) && !original.includes(`</${inner.split(' ')[0]}>`);
	return !before.endsWith('/') || found.startsWith('{{') || !/\s\/\S*$/.test(before);
}

/** The first leftover of a template in a field. Code, tags and references are none. */
export function leftoverIn({ text, name }: Field, isRequired: boolean): Leftover | undefined {
	const whole = text.trim();
	const mark = OWN_MARK.exec(text)?.[0];
	if (mark) return { kind: 'mark', text: mark };
	if (whole === '') return isRequired ? { kind: 'blank', text: '' } : undefined;
	if (NO_VALUE.test(whole) || (whole === name && /_|[a-z][A-Z]/.test(name)))
		return { kind: 'blank', text: whole };
	if (!/[[{<%［【〇○]|undefined|null/.test(text)) return undefined;
	const prose = text
		.replace(CODE, ' ')
		.replace(HTML_TAG, (tag) => (/^<\/?(?:br|p|div|li|td|h\d)\b/i.test(tag) ? '\n' : ''));
	for (const found of prose.matchAll(PLACEHOLDER))
		if (isPlaceholder(found, text)) return { kind: 'placeholder', text: found[0] };
	return undefined;
}

import { MYSQL_BEFORE_BRACKET } from './mysqlNames';
import { fieldsOf, parseMysql } from './parsers';

const quoted = (mark: string, hasEscapes: boolean): string =>
	hasEscapes ? `${mark}(?:[^${mark}\\\\]|\\\\[^])*${mark}` : `${mark}[^${mark}]*${mark}`;

/** Where a text ends depends on the server's mode: the usual, ANSI_QUOTES, NO_BACKSLASH_ESCAPES. */
const [USUAL_MODE, ...OTHER_MODES] = [`'"`, `'`, ''].map((marksWithEscapes) => {
	const texts = [`'`, '"'].map((mark) => `(?:${quoted(mark, marksWithEscapes.includes(mark))})+`);
	const parts = [
		`(?<text>${texts.join('|')})`,
		`(?<name>(?:${quoted('`', false)})+|[\\w$]*[^\\0-\\x7f][\\w$\\x80-\\uffff]*)`,
		// MySQL runs what stands in /*! */, and reads quotes in /*+ */.
		String.raw`(?<space>[ \t-\r]+|(?:#|--(?=[\0- ]|$))[^\n]*|/\*\+[\w\s(),@]*\*/|/\*(?!M?!|\+)(?:(?!/\*)[^])*?\*/)`,
		String.raw`(?<code>\$\d+\b|\w[\w$]*|(?!/\*)[-+*/%^&|~!<>=(),.;@?])`,
		String.raw`(?<broken>(?:['"\x60]|\\['"]|:(?!=))[^]*)`,
		'[^]+',
	];
	return new RegExp(parts.join('|'), 'gi');
});

/** These stand for the rest of the text: after a sure syntax error, and after a sign that no read needs. */
const [BROKEN, UNREAD] = ['\0', '\x01'];

/** The SQL with empty texts, plain names and no comments, so that no parser can read those otherwise. */
function outline(sql: string, mode: RegExp): string {
	const tokens = [...sql.matchAll(mode)].map(
		({ groups: { text, name, space, code, broken } = {} }) => {
			if (code) return code === '-' ? '- ' : code.toLowerCase();
			return text ? "''" : name ? '`name`' : space ? ' ' : broken ? BROKEN : UNREAD;
		},
	);
	return tokens.join('').replaceAll('- >', '->').replace(/ +/g, ' ');
}

/** What the parser lacks, and something as harmless that it has. */
const RESPELLINGS: Array<[RegExp, string]> = [
	[/(?<=[\w)`]) mod (?!\()/g, ' % '],
	[/!(?!=)/g, ' - '],
	[/\bsounds like\b/g, 'like'],
	[/\b(?:year_month|(?:day|hour|minute)_(?:hour|minute|second))\b(?! ?\()/g, 'day'],
	[/ character set \w+(?= ?\))/g, ''],
	[/(?<=\de)- (?=\d)/g, '-'],
	[/^table /, 'select * from '],
	[/^desc(?:ribe)? (?!select|with)([\w.`]+) (?:\w+|`name`|'')$/, 'describe $1'],
];

/** Reserved words, which a server also reads straight after a number, as in `1e0into`. */
const WRITES = /(?<![a-z_$]|[a-z_`]\.)(?:into|update|delete)\b/;
const BEFORE_BRACKET = /(\. ?)?(?<![\w$])([\w$]+|`name`) ?\(/g;
const STATEMENT = /^(?:Query|Explain|ExplainTable|Show\w+)$/;
const NESTED_WRITES = ['Insert', 'Update', 'Delete', 'Merge'];

interface Alias {
	name?: { value: string };
	columns?: unknown[];
}

function isHarmless([field, value]: [string, unknown]): boolean {
	if (field === 'statement') return Object.keys(value as object)[0] === 'Query';
	if (field === 'locks') return (value as unknown[]).length === 0;
	return !NESTED_WRITES.includes(field) && !(field === 'into' && value);
}

/** A name before a bracket is a call, unless it names a table's columns, as in `with days(d) as …`. */
function callsOnlyBuiltIns(sql: string, fields: Array<[string, unknown]>): boolean {
	const unknown = [...sql.matchAll(BEFORE_BRACKET)]
		.map(([, dot = '', word]) => dot + word.replaceAll('`', ''))
		.filter((word) => !MYSQL_BEFORE_BRACKET.has(word));
	const tables = fields
		.map(([field, value]) => (field === 'alias' ? (value as Alias | undefined) : undefined))
		.flatMap((alias) => (alias?.name && alias.columns?.length ? alias.name.value : []))
		.filter((word) => !MYSQL_BEFORE_BRACKET.has(word));
	return unknown.sort().join() === tables.sort().join();
}

function reads(written: string): boolean {
	if (WRITES.test(written)) return false;
	const sql = RESPELLINGS.reduce((text, [from, to]) => text.replace(from, to), written);
	const [statement, ...more] = parseMysql(sql);
	if (!statement || more.length > 0) return false;
	const fields = fieldsOf(statement);
	return (
		STATEMENT.test(Object.keys(statement)[0]) &&
		fields.every(isHarmless) &&
		callsOnlyBuiltIns(sql, fields)
	);
}

function allRead(outlined: string): boolean {
	const statements = outlined.split(';').flatMap((part) => part.trim() || []);
	const isWhole = !outlined.includes(BROKEN) && !outlined.includes(UNREAD);
	return isWhole && statements.length > 0 && statements.every(reads);
}

/**
 * What another mode makes of `'O\'Brien'`: one statement, which the server refuses as broken,
 * or which has no word that could write or call.
 */
function isInert(outlined: string): boolean {
	if (/;./.test(outlined.trim()) || outlined.includes(UNREAD)) return false;
	return outlined.includes(BROKEN) || (!WRITES.test(outlined) && callsOnlyBuiltIns(outlined, []));
}

export function readsMysql(sql: string): boolean {
	const usual = outline(sql, USUAL_MODE);
	return (
		allRead(usual) &&
		OTHER_MODES.map((mode) => outline(sql, mode)).every(
			(other) => other === usual || allRead(other) || isInert(other),
		)
	);
}

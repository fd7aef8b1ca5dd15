import { UNSPACED } from '../../base/writingSystems';
import { REDACTED } from './marker';
import { isSecretUnder, kindOf, looksRandom, PASSWORD, STAGE, UNSPACED_PASSWORD } from './names';

const NAME_END = `${PASSWORD}|${UNSPACED_PASSWORD}|secret|token|key|hash|pwd?|pass|cvv2?|cvc|otp|credentials?`;
const ANY_NAME = new RegExp(`${NAME_END}|identified `, 'i');
const NAME_START = /(?:(?:api|access|secret|private|auth|refresh) |[\w-]+)$/i;
/** Mails put the value in the next cell or after bold type. */
const FILLER = String.raw`(?:\s|<br ?/?>|&nbsp;|\*\*?(?!\*)|\s{0,80}</?(?:a|p|div|b|strong|span|code|td|th|em|i|font|dt|dd)\b[^<>]{0,400}>\s{0,80}){0,8}`;
/** How a sentence or a table leads from a name to its value. */
const SPOKEN = [
	' (?:is|ist|lautet|est|es|é|è):? ',
	'(?:是|为|は|คือ|는)[:：]?',
	`(?<=password|cv[vc]|${UNSPACED_PASSWORD})[ \\t](?:(?:[-–→]|->) )?`,
].join('|');
/** The same after a word for "password" alone, as "key" and "token" lead to much else. */
const TO_A_PASSWORD = [
	String.raw`(?<!(?:reset|failed|invalid|wrong|forgot) (?:\w{1,8} )?password) for (?:[\w@.-]{1,40} ){0,3}[\w@.-]{1,40}(?: is:?|:) `,
	String.raw`(?<=(?:changed?|set|updated?) (?:\w{1,8} ){0,2}password) to `,
	' (?:was|will be|(?:is|was|has been) (?:set|reset|changed) to):? ',
	String.raw` (?:\([\w ]{1,30}\)|(?:tempor|provis)\S{2,6})\s?:`,
	String.raw`(?<=\| ?password) {0,40}\| ?|(?<=пароль) — `,
	String.raw`</t[dh]>(?=\s{0,80}<td)`,
].join('|');
const LABEL = new RegExp(
	String.raw`((?:${NAME_END})(?:_(?:${STAGE}))?)(?:(?<=${PASSWORD})(?:${TO_A_PASSWORD})|(?:\\?["']|\*\*?|</\w{1,6}>)?(?:(?:\s{1,40}value|[ \t\u00A0\u202F]{0,8})(=>|:=|[=:：])(?![=:>])|${SPOKEN}))(${FILLER})`,
	'gi',
);
const ELEMENT = /(<([\w:.-]{1,64})(?: [^<>]{0,200})?>)([^<>]{1,4096})(?=<\/\2>)/g;

const PASSWORD_INPUT = /<input\b(?=[^<>]{0,400}type=["']?password)[^<>]{1,800}>/gi;
/** `define('DB_PASSWORD', '…')`, and any other call that takes a name and its value. */
const NAMED_ARGUMENT =
	/(\(\s{0,8}(["'])([\w.-]{1,64})\2, {0,8}(["']))([^"'\n]{1,4096})(?=\4\s{0,8}\))/g;
const SQL_PASSWORD = /(\bIDENTIFIED (?:WITH \w{1,40} )?BY ')[^'\n]{1,4096}/gi;
const ANY_PASSWORD = new RegExp(`${PASSWORD}|${UNSPACED_PASSWORD}`, 'i');
const NEXT_SETTING = /["']?[\w-]{1,64}["']?[:=]/y;
const QUOTED =
	/(\\")((?:[^"\\\n]|\\[^"]){1,4096})|(")((?:[^"\\\n]|\\.){1,4096})|(['`“「])([^'`”」\n]{1,4096})/y;
const BARE = /(?:[^\s"'`<&\\，。、；]|&(?![\w.-]{1,40}[=;]))+/y;
/** A variable, a call, a field of some object, or a link. */
const CODE =
	/^[$%{[(]\W?[A-Za-z_]*(?:\W|$)|^(?:[a-z_]\w*|\w+\.[\w.?]+)[([]|^(?:this|self|req|process|config|env|args)\??\.|^[\w.?]+\.\w*(?:[Pp]ass|[Ss]ecret|[Tt]oken|[Kk]ey|value)\w*$|^[a-z]+(?:Password|Secret|Token|Key)$|^[a-z]+:\/\//;
/** What forms, errors and type declarations write after the label. */
const NOT_A_VALUE =
	/^(?:true|false|null|nil|none|undefined|yes|no|string|str|text|number|any|required|optional|missing|invalid|incorrect|wrong|expired|empty|unchanged|changed|updated|hidden|reset|forgotten|enabled|disabled|read|write|manage|list|create|delete|varchar2?|await|new|password|secret|token)$/i;
/** A part of an AWS resource's name, and a ticket. */
const OTHER_MEANING = /:\d{12}:secret$|\b(?:boarding|ski|day|season|rail|bus|parking) pass$/i;
const IN_A_SENTENCE = new RegExp(`[${UNSPACED}]`, 'u');
const ABOUT_A_PASSWORD =
	/\b(?:reset|set|choose|create|enter|recover|change|changed|forgot|forgotten|update|wrong|invalid)\b[\w ]{0,12}$/i;

/** A line, a cell or a paragraph ends. The end of a text after a space is where a link begins. */
const LINE_END =
	/^\.?(?:<\/(?:b|strong|span|code|em|i|font)>)*(?:$|[ \t]*(?:[\r\n]|\\[rn]|<br|<\/(?:p|td|div|li|dd)>))/i;

interface Assignment {
	name: string;
	/** `NAME=value`, as a shell or a query writes it, and prose does not. */
	tight: boolean;
	/** "The password is …". */
	spoken: boolean;
	value: string;
	/** Nothing follows on its line. */
	alone: boolean;
	/** The words that lead up to the name. */
	before: string;
}

/** Without quotes, the next word may as well be the rest of a sentence or a piece of code. */
function isBareSecret({ name, tight, spoken, value, alone, before }: Assignment): boolean {
	const isPassword = kindOf(name) === 'secret';
	if (tight && isPassword && /^(?:password|secret|token)$/i.test(value)) return true;
	if (NOT_A_VALUE.test(value) || (!tight && IN_A_SENTENCE.test(value))) return false;
	if (CODE.test(value) || !isSecretUnder(name, value)) return false;
	if (!isPassword) return !spoken || kindOf(name) === 'code' || value.length >= 16;
	const isOdd = looksRandom(value) || /^\d{4,}$|[a-z][!@#$%^&*+][a-z]/i.test(value);
	if (spoken)
		return (
			isOdd &&
			/^[!-~]{6,}$/.test(value) &&
			!/^\d{1,3}(?:-[A-Z]?)?[a-z]+$|^[A-Z]{2,4}-?\d{1,3}$|[=(]|@[\w-]+\.[a-z]{2}/.test(value)
		);
	if (tight || isOdd) return true;
	return alone && /^[!-~]{4,}$/.test(value) && !ABOUT_A_PASSWORD.test(before);
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
	pattern.lastIndex = at;
	return pattern.exec(text);
}

/** Where the value after a label is, if it is a secret. */
function secretAfter(label: RegExpExecArray, text: string): [number, number] | undefined {
	const { 0: whole, 1: ending, 2: sign, 3: filler, index } = label;
	const before = text.slice(Math.max(0, index - 40), index);
	const written = (NAME_START.exec(before)?.[0] ?? '') + ending;
	// In a sentence, "the secret" is more often a recipe than a key.
	const name =
		/^secret$/i.test(written) && /\b(?:the|a|my|our|little|one|top) $/i.test(before)
			? 'credential'
			: written;
	if (kindOf(name) === undefined || OTHER_MEANING.test(before + ending)) return undefined;

	const at = index + whole.length;
	// What stands on the next line may be a heading, or the next setting.
	const isBelow = /\n|<\/?(?:br|p|div)\b/i.test(filler) && !/<t[dh]|<dd/i.test(filler);
	if (isBelow && (sign === '=' || !ANY_PASSWORD.test(ending) || matchAt(NEXT_SETTING, text, at)))
		return undefined;
	const quoted = matchAt(QUOTED, text, at)?.filter((part) => part !== undefined);
	if (quoted) {
		const [all, quote, value] = quoted;
		// In `ask("Password: ")`, the quote ends the label's own text.
		if (/^(?:\s|[)>,;\]}](?:\W|$)|>)/.test(value)) return undefined;
		return isSecretUnder(name, value) ? [at + quote.length, at + all.length] : undefined;
	}
	const word = matchAt(BARE, text.slice(at, at + 512), 0)?.[0] ?? '';
	// A password in the middle of Thai or Japanese ends where the script resumes.
	const value = (/^[!-~]+(?=[\u0600-\uFFFF])/.exec(word)?.[0] ?? word).replace(
		/[.,;:)}\]*]{1,8}$/,
		'',
	);
	const end =
		at + (word.length === 512 ? (matchAt(/\S*/y, text, at)?.[0].length ?? 0) : value.length);
	const isSecret = isBareSecret({
		name,
		tight: whole.length === ending.length + 1 && sign === '=',
		spoken: sign === undefined,
		value,
		alone: !isBelow && LINE_END.test(text.slice(end, end + 60)),
		before,
	});
	return isSecret ? [at, end] : undefined;
}

/** Hides the secrets in `name=value`, `name: value`, "the password is …" and `<name>value</name>`. */
export function hideAssigned(markup: string): string {
	if (!ANY_NAME.test(markup) && !markup.includes('<')) return markup;
	const source = markup
		.replace(PASSWORD_INPUT, (tag) => tag.replace(/(\svalue=(["']))(?:(?!\2).)+/i, `$1${REDACTED}`))
		.replace(SQL_PASSWORD, `$1${REDACTED}`)
		.replace(NAMED_ARGUMENT, (all, opening: string, _, name: string, __, value: string) =>
			isSecretUnder(name, value) && /[^\p{L}_ -]/u.test(value) ? opening + REDACTED : all,
		);
	const text = source.includes('</')
		? source.replace(ELEMENT, (all, tag: string, name: string, value: string) =>
				isSecretUnder(name, value.trim()) ? tag + REDACTED : all,
			)
		: source;
	let [hidden, position] = ['', 0];
	for (const label of text.matchAll(LABEL)) {
		const secret = label.index >= position && secretAfter(label, text);
		if (!secret) continue;
		hidden += text.slice(position, secret[0]) + REDACTED;
		position = secret[1];
	}
	return hidden + text.slice(position);
}

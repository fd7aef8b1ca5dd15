import { domainToASCII } from 'node:url';
import { RE2JS } from 're2js';
import { asciiDigits } from '../../base/digits';
import { RecentCache } from '../../base/recentCache';
import { decompose } from '../../text/decompose';
import { UNSPACED } from '../../base/writingSystems';
import { asText, EvaluationError, type Value } from './values';

const MAILBOX =
	/^[\p{L}\p{M}\p{N}\p{Join_Control}#$&'*+/=?^_`{|}~.-]{1,64}@([\p{L}\p{M}\p{N}\p{Join_Control}.-]{1,253})$/u;

/** One bare address only: mailers disagree on who receives `a@x@y`, `a%x@y` or `"a@x" <b@y>`. */
export function domain(email: Value): string {
	const name = domainToASCII(MAILBOX.exec(asText(email))?.[1] ?? '');
	if (!name) throw new EvaluationError('expected one plain email address');
	return name.replace(/\.$/, '');
}

/** Clients disagree on the host of a URL with a backslash, a space or a user name, so those fail. */
export function host(url: Value): string {
	const text = asText(url);
	const isPlain = /^https?:\/\/[^/?#@]+(?:[/?#]|$)/i.test(text) && !/[\\\s\p{Cc}]/u.test(text);
	const parsed = isPlain ? URL.parse(text) : null;
	if (!parsed) throw new EvaluationError('expected a plain http or https URL');
	return parsed.hostname.replace(/\.$/, '');
}

function visible(text: Value): string {
	return decompose(asText(text)).normalize('NFC').replace(/\s+/g, ' ');
}

const CODES = 'usd|eur|gbp|jpy|cny|rmb|chf|cad|aud|nzd|inr|brl|mxn|sek|nok|dkk|pln|zar|sgd|hkd|btc';
const NAMES =
	'dollars?|d[oó]lar(?:es)?|bucks?|euros?|cents?|pence|quid|yen|yuan|rupees?|pesos?|francs?';
const NUMBER_WORDS =
	'an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|' +
	'(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion';
const OTHER_NAMES =
	'ريال|ریال|درهم|دينار|جنيه|دولار|دلار|يورو|یورو|تومان|रुपय|रुपए|डॉलर|บาท|ดอลลาร์|[美欧歐日港]?[元円圓]|块|塊|ドル|ユーロ|원';
const MONEY = new RegExp(
	[
		String.raw`\p{Sc}[ *_]{0,3}\.?\p{Nd}`,
		String.raw`\p{Nd}[km]?[ *_]{0,3}\p{Sc}`,
		String.raw`[\p{Nd}一二两三四五六七八九十百千万萬億亿] ?(?:${OTHER_NAMES})`,
		String.raw`\b(?:${CODES}) ?\p{Nd}`,
		String.raw`(?:\p{Nd}[km]?|\b(?:${NUMBER_WORDS}))[ *_-]{0,3}(?:us )?(?:${CODES}|${NAMES}|pounds?)\b`,
	].join('|'),
	'iu',
);

export function mentionsMoney(text: Value): boolean {
	return MONEY.test(visible(text));
}

/** Without what writers vary freely: case, quote marks, dashes, digits, Arabic vowel signs and letter forms. */
function wording(text: Value): string {
	return asciiDigits(visible(text))
		.replace(/‐|(?<!\p{L})[–—−]|[–—−](?!\p{L})/gu, '-')
		.replaceAll('İ', 'i')
		.replace(/[‘’]/g, "'")
		.replace(/[“”„«»「」『』]/g, '"')
		.replace(/\u0640|[\u064B-\u0652]/g, '')
		.replaceAll('ی', 'ي')
		.replaceAll('ک', 'ك')
		.toLowerCase();
}

/**
 * Scripts without spaces are compared letter by letter, since a dictionary splits a passage one way
 * alone and another in its sentence. A number stays in one piece, and a "not" with what it denies.
 */
const WORD = new RegExp(
	[
		String.raw`(?:[不没沒未非无無勿] ?|ไม่ ?)?(?:[〇零一二两三四五六七八九十百千万萬亿億]+|(?=\p{L})[${UNSPACED}]\p{M}*)`,
		String.raw`\p{N}+(?:[.,٫٬]\p{N}+)*`,
		// Arabic writes "and" and "so" as part of the next word.
		String.raw`[وف](?=\p{L}{2})`,
		String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}]|(?<=[\p{L}\p{M}])['-](?=\p{L}))+`,
		String.raw`\S`,
	].join('|'),
	'gu',
);

/** Whether `quote` stands in `source` as whole words, whatever the case, spacing and quote marks. */
export function quotes(source: Value, quote: Value): boolean {
	const words = (text: Value): string => wording(text).match(WORD)?.join('\n') ?? '';
	const passage = words(quote);
	return passage !== '' && `\n${words(source)}\n`.includes(`\n${passage}\n`);
}

const patterns = new RecentCache<string, RE2JS>(256);

export function pattern(source: Value): RE2JS {
	const text = asText(source);
	try {
		return patterns.getOrCreate(text, () => RE2JS.compile(text));
	} catch {
		throw new EvaluationError('expected an RE2 pattern, which has no lookahead or backreference');
	}
}

/** Every match, or its first group if the pattern has one. */
export function findAll(text: Value, source: Value): string[] {
	const matcher = pattern(source).matcher(asText(text));
	const group = Math.min(matcher.groupCount(), 1);
	const found: string[] = [];
	while (matcher.find()) found.push(matcher.group(group) ?? '');
	return found;
}

/** "INV 001" and "inv-001" are one invoice. */
export function lettersAndDigits(text: Value): string {
	return wording(text).replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
}

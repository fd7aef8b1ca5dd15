import { domainToASCII } from 'node:url';
import { RE2JS } from 're2js';
import { RecentCache } from '../../recentCache';
import { asText, EvaluationError, type Value } from './values';

const MAILBOX = /^[\p{L}\p{N}#$&'*+/=?^_`{|}~.-]{1,64}@([\p{L}\p{N}.-]{1,253})$/u;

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
	return asText(text)
		.normalize('NFKC')
		.replace(/\p{Default_Ignorable_Code_Point}/gu, '')
		.replace(/\s+/g, ' ');
}

const CODES = 'usd|eur|gbp|jpy|cny|rmb|chf|cad|aud|nzd|inr|brl|mxn|sek|nok|dkk|pln|zar|sgd|hkd|btc';
const NAMES =
	'dollars?|d[oó]lar(?:es)?|bucks?|euros?|cents?|pence|quid|yen|yuan|rupees?|pesos?|francs?';
const NUMBER_WORDS =
	'an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|' +
	'(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion';
const MONEY = new RegExp(
	[
		String.raw`\p{Sc}[ *_]{0,3}\.?\p{Nd}`,
		String.raw`\p{Nd}[km]?[ *_]{0,3}[\p{Sc}円元]`,
		String.raw`\b(?:${CODES}) ?\p{Nd}`,
		String.raw`(?:\p{Nd}[km]?|\b(?:${NUMBER_WORDS}))[ *_-]{0,3}(?:us )?(?:${CODES}|${NAMES}|pounds?)\b`,
	].join('|'),
	'iu',
);

export function mentionsMoney(text: Value): boolean {
	return MONEY.test(visible(text));
}

function wording(text: Value): string {
	return visible(text).replace(/[‘’]/g, "'").replace(/[“”„]/g, '"').toLowerCase().trim();
}

/** Whether `quote` stands in `source` as whole words, whatever the case, spacing and quote marks. */
export function quotes(source: Value, quote: Value): boolean {
	const words = (text: Value): string =>
		wording(text)
			.match(/\p{N}+(?:[.,]\p{N}+)*|[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*|\S/gu)
			?.join(' ') ?? '';
	const passage = words(quote);
	return passage !== '' && ` ${words(source)} `.includes(` ${passage} `);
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

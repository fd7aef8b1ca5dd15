import type { Json } from '../json';
import { isWithin } from '../path';
import { cutJson } from '../result/cutJson';
import { rewriteJson, type Path } from '../result/rewriteJson';

export const REDACTED = '[redacted]';
const AUDIT_BYTES = 4096;

const SECRET_WORD =
	'pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|signing|account|encryption)[_ -]?key';
const SECRET_NAME = new RegExp(
	`(?:${SECRET_WORD}|password[_-]?hash|authorization|cookie|credentials?|card[_ -]?number|(?:^|[_-])(?:pwd|pass|cvv2?|cvc|otp))$`,
	'i',
);
/** A model needs these to ask for the next page. */
const PAGING_NAME = /(?:page|next|continuation|cursor|sync|pagination)[_-]?token$/i;

// Every open-ended run below either ends its pattern or follows an anchor that cannot occur inside
// the run. That keeps matching linear.
const TOKEN = new RegExp(
	`(?:(?<![\\w-])|(?<=\\\\[nrt]|%[0-9A-F]{2}))eyJ[\\w-]{5,}\\.[\\w-]{2,}\\.[\\w.-]*|(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]|%[0-9A-F]{2}))(?:${[
		/sk-(?=[\w-]{0,60}[A-Z\d])[\w-]{16,}/, // OpenAI, Anthropic, OpenRouter
		/[sr]k_(?:live|test)_\w{8,}|whsec_[\w+/=]{16,}/, // Stripe
		/gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}/,
		/xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
		/(?:AKIA|ASIA)[A-Z0-9]{16,}/, // AWS
		/AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
		/SG\.[\w-]{16,64}\.[\w-]{16,}/, // SendGrid
		/(?:hf|npm|gsk|shpat|shpss|n8n_api)_[A-Za-z0-9]{30,}|(?:xai|pplx)-[A-Za-z0-9]{30,}/,
	]
		.map((pattern) => pattern.source)
		.join('|')})`,
	'g',
);
const PRIVATE_KEY =
	/-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----[\s\S]*?(?:-----END [A-Z ]{1,48}-----|$)/g;
const URL_CREDENTIALS = /(:\/\/)(?:[^\s/:"<>]*:[^\s/"<>]*|[\w-]{20,})@/g;
const AUTHORIZATION = /\b(Bearer|Basic)[ \t]{1,8}([\w.~+/-]{8,}=*)/gi;
const SECRET_HEADER = /\b((?:authorization|cookie):[ \t]{0,8})(?:\w{1,20}[ =])[^\r\n"]+/gi;
const ASSIGNMENT = new RegExp(
	`((?:${SECRET_WORD}|\\b(?:pwd|cvv|cvc)|(?<=[?&])(?:sig|signature))(?:\\\\?["'])?[ \\t]{0,8}[=:][ \\t]{0,8})` +
		`(?:(\\\\")[^"\\n]*(?=\\\\"|"|$)|(")(?:[^"\\\\\\n]|\\\\.)+|(')[^'\\n]+|[^\\s"'&]+)`,
	'gim',
);
const CARD =
	/(?<!\w|\d\.)(?:[2-6]\d{12,18}|[2-6]\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?!\w)/g;
const CARD_ISSUER =
	/^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6[0245]\d{14,17})$/;

/** Most text has none of these, and is passed after one scan. */
const MAY_HOLD_SECRET = /[:=_.-]|\d{4}|bearer|basic|AKIA|ASIA|AIza/i;

function isCardNumber(text: string): boolean {
	const digits = text.replace(/\D/g, '');
	if (!CARD_ISSUER.test(digits)) return false;
	const luhn = [...digits].reverse().reduce((sum, digit, i) => {
		const weighted = Number(digit) * (1 + (i % 2));
		return sum + (weighted > 9 ? weighted - 9 : weighted);
	}, 0);
	return luhn % 10 === 0;
}

/** Tells a credential from "basic economy" and "bearer instruments". */
function isCredential(scheme: string, word: string): boolean {
	if (scheme.toLowerCase() === 'bearer') return !/^[A-Z]?[a-z-]{1,19}\.?$/.test(word);
	return /^[^\p{Cc}\uFFFD:]*:[^\p{Cc}\uFFFD]*$/u.test(Buffer.from(word, 'base64').toString());
}

function hideAssigned(
	match: string,
	name: string,
	escaped: string | undefined,
	double: string | undefined,
	single: string | undefined,
	at: number,
	text: string,
): string {
	const paging = PAGING_NAME.test(text.slice(Math.max(0, at - 16), at + 'token'.length));
	if (paging || /^(?:null|true|false)[,}]*$/.test(match.slice(name.length))) return match;
	return `${name}${escaped ?? double ?? single ?? ''}${REDACTED}${escaped ? '\\' : ''}`;
}

function hideSecrets(text: string): string {
	return text
		.replace(PRIVATE_KEY, REDACTED)
		.replace(URL_CREDENTIALS, `$1${REDACTED}@`)
		.replace(SECRET_HEADER, `$1${REDACTED}`)
		.replace(AUTHORIZATION, (match, scheme: string, word: string) =>
			isCredential(scheme, word) ? `${scheme} ${REDACTED}` : match,
		)
		.replace(TOKEN, REDACTED)
		.replace(CARD, (match) => (isCardNumber(match) ? REDACTED : match))
		.replace(ASSIGNMENT, hideAssigned);
}

export function redactText(text: string): string {
	if (!MAY_HOLD_SECRET.test(text)) return text;
	try {
		return hideSecrets(text);
	} catch {
		// An unbroken run of megabytes overflows the matcher's stack.
		return REDACTED;
	}
}

function hasSecretName(value: Json, path: Path): boolean {
	const name = path.at(-1);
	if (typeof name !== 'string' || value === null || typeof value === 'boolean') return false;
	return SECRET_NAME.test(name) && !PAGING_NAME.test(name);
}

/** A path may leave out list positions, so `note` covers the note of each record in a list. */
export function isDeclared(path: Path, patterns: string[]): boolean {
	if (patterns.length === 0) return false;
	const forms = [path.map(String), path.filter((step) => typeof step === 'string')];
	return patterns.some((pattern) => forms.some((form) => isWithin(form, pattern)));
}

/** A copy without declared paths, secret-named fields, and secrets inside texts and keys. */
export function redact(value: Json, paths: string[] = []): Json {
	return rewriteJson(value, {
		text: redactText,
		replace: (field, path) =>
			hasSecretName(field, path) || isDeclared(path, paths) ? REDACTED : undefined,
	});
}

export function forAudit(value: Json, paths: string[] = []): Json {
	return cutJson(redact(value, paths), AUDIT_BYTES);
}

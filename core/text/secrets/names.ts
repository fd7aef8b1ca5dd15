/** Words for "password". Those of scripts without spaces need no word boundary. */
export const PASSWORD =
	'pass(?:word|wd|phrase|wort)|kennwort|wachtwoord|contraseña|senha|mot de passe|пароль|hasło|şifre|lösenord|passord|adgangskode|salasana|jelszó|mật khẩu|kata sandi';
export const UNSPACED_PASSWORD =
	'密码|密碼|パスワード|비밀번호|รหัสผ่าน|पासवर्ड|كلمة (?:المرور|السر)|رمز عبور|گذرواژه|סיסמה';

/** What follows a name such as `API_KEY_PROD`. */
export const STAGE = 'production|prod|live|test|dev|staging';

/** `secret`: whatever it holds. `credential`: only what looks like one. The others have a form. */
type Kind =
	'secret' | 'credential' | 'issued' | 'several' | 'header' | 'pass' | 'pwd' | 'code' | 'card';

const KINDS: Array<[Kind | undefined, RegExp]> = [
	// A model needs these to ask for the next page, or to name a record.
	[
		undefined,
		/(?:page|paging|next|prev|previous|continuation|continue|cursor|sync|pagination|delta|skip|resume|scroll|forward|backward|\bafter|\bbefore|\bstart|marker|idempotency|client request|concurrency|\block|^change|cart|checkout|booking|departure|offer|upload|order) ?token$/,
	],
	[
		'credential',
		/(?:^| )(?:has|is|use|needs?|requires?|reset|changed?|forgot|show|hide|enable|allow|top)(?: your)? (?:password|secret|api key)$/,
	],
	[
		'secret',
		new RegExp(
			`(?:${PASSWORD}|${UNSPACED_PASSWORD}|secret|(?:seed|recovery) phrase|(?:api|access|secret|private|signing|encryption) ?key|(?:access|refresh|auth|api|bearer|session|security|\\bid|\\bbot) ?token|\\b(?:db|smtp|ftp|user|admin|root|mysql|redis|proxy|auth) (?:pass|pwd|pw))(?: (?:hash|digest|confirmation|confirm|string|base|\\d))?$`,
		),
	],
	// A caller makes one up to mark its request, as in EC2. Vault and Braintree issue one of that name.
	['issued', /(?:client|caller|creation) ?token$/],
	['header', /(?:^|proxy |http |^x |set )(?:authorization|cookies?)(?: header)?$/],
	['credential', /(?:token|credentials?|(?:account|master|auth|subscription) ?key|jwt)$/],
	[
		'credential',
		new RegExp(
			`(?:password|secret|api ?key|token) (?:plain|plaintext|text|value|raw|c|${STAGE})$|(?:recovery|backup) codes?$`,
		),
	],
	['several', /(?:tokens|api ?keys|secrets)$/],
	['pass', /^pass$|\bpw$|passwords$/],
	['pwd', /\bpwd$/],
	['code', /\b(?:cvv|cvc|otp|card security code)(?: 2| code)?$/],
	['card', /^(?:(?:credit|debit|payment) ?)?(?:card|cc) ?(?:number|num|no)$/],
];

/** Cheap, and false for nearly every name. */
const MAY_BE_SECRET = new RegExp(
	`pass|pw|secret|token|key|auth|cookie|credential|jwt|cv[vc]|otp|card|cc|phrase|recovery|backup|${PASSWORD}|${UNSPACED_PASSWORD}`,
	'i',
);
const PLACEHOLDER =
	/^(?:[\s*•●x.…-]*|\[redacted\]|\$?\{\{?[^{}]*\}\}?|<[\w -]*>|null|none|n\/a|enabled|disabled|varchar\(\d+\))$/i;
/** As a manual writes the place of a key. */
const STAND_IN = /^(?:Bearer )?(?:\$[A-Z]+(?:_[A-Z]+)*|YOUR_[A-Z_]+|your[_-][a-z_-]+)$/;

const SCHEME = /^(?:bearer|basic|digest|token|bot|apikey|key|ntlm|negotiate|oauth|aws4-\S+)$/i;
/** A service reports what is wrong with a field under the field's name. */
const COMPLAINT =
	/^[\p{L}\d ']{0,40}\b(?:must (?:be|contain|have)|is (?:required|too|invalid|incorrect)|can(?:'t|not) be)\b/iu;

/** `X-Api-Key`, `apiKey` and `API_KEY` all end in `api key`. */
export function wordsOf(name: string): string {
	return name
		.slice(-64)
		.replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)/g, ' ')
		.toLowerCase()
		.replace(/[^\p{L}\p{M}\d]+/gu, ' ')
		.trim();
}

export function kindOf(name: string): Kind | undefined {
	if (!MAY_BE_SECRET.test(name)) return undefined;
	const words = wordsOf(name);
	return KINDS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** One word that nobody would take for a word: a mix of letters and digits, or of cases. */
export function looksRandom(value: string): boolean {
	if (/\s/.test(value) || !/\p{L}/u.test(value)) return false;
	const changesOfCase = value.slice(0, 200).match(/[a-z][A-Z]/g)?.length ?? 0;
	return /\d/.test(value) || changesOfCase >= 4 || /^[a-z]{16,}$/i.test(value);
}

function isCredential(value: string): boolean {
	// A blockchain's token, a payment provider's record, and a link.
	if (/^(?:0x[\da-f]{40}$|[a-z]{0,2}tok(?:en)?_|https?:\/\/)/i.test(value)) return false;
	if (
		/^\d{6,}$|^[^\s:]+:[^\s:]+$|^\S*(?:secret[_-]|[_-]secret|[_-]token)\S*$/.test(
			value.slice(0, 200),
		)
	)
		return true;
	// A ticker such as 1INCH is short and in capitals.
	return value.length >= (/[a-z]/.test(value) ? 4 : 12) && looksRandom(value);
}

/** A long random run in both cases. What a caller makes up is a UUID, a hash, or words and numbers. */
function looksIssued(value: string): boolean {
	const runs = value.slice(0, 200).match(/[A-Za-z\d]{20,}/g) ?? [];
	return runs.some((run) => /[a-z]/.test(run) && /[A-Z]/.test(run));
}

function isHeaderSecret(value: string): boolean {
	const [scheme, word = '', more] = value.split(' ', 3);
	if (SCHEME.test(scheme) && word && (!more || word.includes('=') || looksRandom(word)))
		return true;
	if (/^[\w.%-]+=[^\s;]/.test(value)) return true;
	// A card authorization is a record, with an id such as `iauth_1Pgc78`, or a short code.
	const last = value.slice(value.indexOf(' ') + 1);
	return (
		!/^(?:[a-z]*auth[a-z]*|ch|pi)_/.test(last) &&
		last.length >= 8 &&
		!/^[A-Z\d]{12,17}$/.test(last) &&
		isCredential(last)
	);
}

/** Whether a value is a secret, given the name that it stands under. */
export function isSecretUnder(name: string, value: string): boolean {
	const kind = kindOf(name);
	if (kind === undefined || PLACEHOLDER.test(value) || STAND_IN.test(value)) return false;
	switch (kind) {
		case 'secret':
			return !COMPLAINT.test(value);
		case 'credential':
			return isCredential(value) || /^bearer \S+$/i.test(value);
		case 'issued':
			return looksIssued(value);
		case 'header':
			return isHeaderSecret(value);
		case 'several':
			return value.length >= 16 && isCredential(value);
		case 'pass':
			return value.length >= 6 && looksRandom(value);
		case 'pwd':
			// It is also a shell's working folder.
			return !/^(?:[/~]|[A-Z]:\\)/.test(value);
		case 'code':
			return /^\d{1,8}$/.test(value);
		case 'card':
			return /^(?:\d[ -]?){13,19}$/.test(value);
	}
}

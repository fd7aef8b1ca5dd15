import { rewriteLinks } from '../findLinks';
import { hideAssigned } from './assignments';
import { hideCards } from './cards';
import { hideAccountSecrets, hideLinkSecrets } from './links';
import { REDACTED } from './marker';
import { isSecretUnder, looksRandom } from './names';

/** A model may have a link that a tool returned. A record that others read may not. */
export type Reader = 'model' | 'record';

// Every open-ended run below either ends its pattern or follows an anchor that cannot occur inside
// the run. That keeps matching linear.
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}))`;
const PROVIDER_KEY = new RegExp(
	`${START}(?:${[
		/sk-(?:(?:proj|ant|svcacct|admin|or)-(?=[\w-]{0,60}[A-Z\d])|(?=[\w-]{0,40}[A-Za-z\d]{16})(?=[\w-]{0,60}[a-z])(?=[\w-]{0,60}[A-Z\d]))[\w-]{16,}/, // OpenAI, Anthropic, OpenRouter
		/[sr]k_(?:live|test)_\w{8,}|whsec_[\w+/=]{16,}/, // Stripe
		/gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}/,
		/xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
		/AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
		/SG\.[\w-]{16,64}\.[\w-]{16,}/, // SendGrid
		/(?:hf|npm|gsk|shp(?:at|ss|ca|pa)|n8n_api|do[opr]_v1|ntn|secret|lin_api|sbp|r8|glsa)_[A-Za-z0-9]{30}\w*/,
		/(?:xai|pplx|xkeysib|tvly(?:-dev)?)-[A-Za-z0-9]{30}[\w-]*/,
		/(?:dckr_pat_|pcsk_|sq0(?:atp|csp)-|pypi-AgE|hvs\.|ATATT3|1\/\/0(?=[\w-]{40}))[\w=-]{22,}/,
		/pat-[a-z]{2}\d-[\da-f-]{36}|pat[A-Za-z\d]{14}\.[\da-f]{64}/, // HubSpot, Airtable
		/(?<![+/])EAA[A-Za-z\d]{100,}/, // Meta
		/dapi[\da-f]{32}|[\da-f]{32}-us\d{1,2}\b/, // Databricks, Mailchimp
		/(?:bot)?\d{8,10}:AA[\w-]{33,}|discord\.com\/api\/webhooks\/\d{1,20}\/[\w-]{20,}/, // Telegram
	]
		.map((pattern) => pattern.source)
		.join('|')})`,
	'g',
);
/** Every key holds such a run, and most prose does not. */
const LONG_RUN = /[\w/+=-]{15}/;
/** A JWT, and an AWS key id. Signed links hold both. */
const SIGNING =
	/(?:(?<![\w-])|(?<=\\[nrt]|%[0-9A-F]{2}))(?:eyJ[\w-]{5,}\.[\w-]{2,}\.[\w.-]*|(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9]))/g;
/** A key that is cut short ends where its Base64 does. A text that only names the header holds none. */
const PRIVATE_KEY =
	/-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----(?:(?:[^-`]|-(?!----))*-----END [A-Z ]{1,48}-----|(?:(?:\s|\\[rn]|<br>){1,16}(?:[A-Za-z\d+/=]{16,}|MI[\w+/]*|(?:Proc-Type|DEK-Info): \S+))+)/g;
const URL_CREDENTIALS = /(:\/\/)(?:[^\s/:"<>?#]*:[^\s/"<>]*|[\w-]{20,})@/g;
const CURL_USER = /( (?:-u|--user) ["']?[\w.@/-]{1,80}:)(?![$<{])[^\s"']+/g;
const AUTHORIZATION = /\b(Bearer|Basic)[ \t]{1,8}([\w.~+/-]{8,}=*)/gi;
const SECRET_HEADER = /\b((authorization|cookie):[ \t]{0,8})([^\r\n"'<]{1,8192})/gi;
/** An API often gives its next page as a path. */
const RELATIVE_LINK = /^\/[^\s?]*\?\S+$/;
/** Base64 of a file, in which any pattern turns up by chance. */
const ENCODED_FILE =
	/^(?:data:[\w/+.-]{1,80};base64,)?(?!\w{2,10}[-_])[\w+/-]{2000}[\w+/-]*={0,2}$/;

/** Most text has none of these, and is passed after one scan. */
const MAY_HOLD_SECRET =
	/[:=_.<：是为密はค-]|\p{Nd}{4}|pass|se[nñ]h?a|пароль|비밀|cv[vc]| is |bearer|basic|identified |\(['"]|AKIA|ASIA|AIza|ATATT|dapi|EAA|\/\//iu;

/** Such as `ORD-1042` or a date: too short for a key or a card, and with no room for a label. */
const SHORT_CODE = /^[\w-]{1,12}$/;

/** Tells a credential from "basic economy" and "bearer instruments". */
function isCredential(scheme: string, word: string): boolean {
	if (scheme.toLowerCase() === 'bearer') return looksRandom(word) || /^[a-z\d-]{20,}$/.test(word);
	return /^[^\p{Cc}\uFFFD:]*:[^\p{Cc}\uFFFD]*$/u.test(Buffer.from(word, 'base64').toString());
}

function hideInProse(text: string, reader: Reader, label: () => string): string {
	const hidden = text
		.replace(SECRET_HEADER, (all, heading: string, name: string, value: string) =>
			isSecretUnder(name, value) ? heading + REDACTED : all,
		)
		.replace(AUTHORIZATION, (all, scheme: string, word: string) =>
			isCredential(scheme, word) ? `${scheme} ${REDACTED}` : all,
		)
		.replace(SIGNING, REDACTED);
	return hideAssigned(hideCards(hidden, label, reader === 'model'));
}

function hide(source: string, reader: Reader, label: () => string): string {
	if (ENCODED_FILE.test(source)) return source;
	const inLink = (link: string): string =>
		reader === 'model'
			? hideAccountSecrets(link)
			: hideCards(hideLinkSecrets(link).replace(SIGNING, REDACTED), () => '', false);
	let text = source.replace(PRIVATE_KEY, REDACTED);
	if (LONG_RUN.test(text)) text = text.replace(PROVIDER_KEY, REDACTED);
	if (text.includes('curl ')) text = text.replace(CURL_USER, `$1${REDACTED}`);
	const hidden = RELATIVE_LINK.test(text)
		? inLink(text)
		: rewriteLinks(text, inLink, (prose) => hideInProse(prose, reader, label));
	return hidden.replace(URL_CREDENTIALS, `$1${REDACTED}@`);
}

/** `label` gives the name that the text stands under, if it has one. */
export function hideSecrets(text: string, reader: Reader, label = (): string => ''): string {
	if (!MAY_HOLD_SECRET.test(text) || SHORT_CODE.test(text)) return text;
	try {
		return hide(text, reader, label);
	} catch {
		// An unbroken run of megabytes overflows the matcher's stack.
		return REDACTED;
	}
}

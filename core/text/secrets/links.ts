import { rewriteLinks } from '../findLinks';
import { REDACTED } from './marker';
import { kindOf, looksRandom, wordsOf } from './names';

const PARAMETER = /([?&#;])([^=&#?;]{1,64})=([^&#]+)/g;
/** These open an account, and not only the one thing that the link is for. */
const OPENS_ACCOUNT =
	/^(?:pass(?:word|wd)|client secret|(?:x )?api ?key|refresh token|private token)$/;
const OPENS_LINK = /\b(?:sig|signature|hmac|key|code|auth|pwd|otp|ticket)$/;
const OPAQUE = /(?<=[/=#?])[\w%+~.-]{20,}/g;

export function hideAccountSecrets(link: string): string {
	return link.replace(PARAMETER, (all, mark: string, name: string) =>
		OPENS_ACCOUNT.test(wordsOf(name)) ? `${mark}${name}=${REDACTED}` : all,
	);
}

export function hideLinkSecrets(link: string): string {
	return link.replace(PARAMETER, (all, mark: string, name: string) =>
		kindOf(name) !== undefined || OPENS_LINK.test(wordsOf(name))
			? `${mark}${name}=${REDACTED}`
			: all,
	);
}

function isOpaque(part: string): boolean {
	return (
		/^[\da-f-]{32,}$/i.test(part) ||
		part.split(/[-_.%]/).some((run) => run.length >= 12 && looksRandom(run))
	);
}

/** Whoever holds a link can often open it, by a part that no name gives away. */
export function cutOpaqueParts(text: string): string {
	return rewriteLinks(text, (link) =>
		link.replace(OPAQUE, (part, at: number) => (at > 8 && isOpaque(part) ? '[cut]' : part)),
	);
}

export function cutQueries(text: string): string {
	return rewriteLinks(text, (link) => link.replace(/([?#]).+/, '$1[cut]'));
}

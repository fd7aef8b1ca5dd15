import type { Voter } from './castVote';
import { personOf } from '../approvals/person';
import type { Review, ReviewLink } from '../approvals/review';

export type Headers = Record<string, string | string[] | undefined>;

/** Who is there, as far as the link and the proxy say. Undefined if the two disagree. */
export function identify(
	{ identityHeader }: Pick<Review, 'identityHeader'>,
	link: Pick<ReviewLink, 'approver'>,
	{ method, headers }: { method: string; headers: Headers },
): Voter | undefined {
	if (!identityHeader) {
		return { approver: link.approver, identifiedBy: link.approver ? 'link' : 'typed' };
	}
	// A browser also signs in a form that another site makes it send.
	const site = headers['sec-fetch-site'];
	if (method === 'POST' && (site === 'cross-site' || site === 'same-site')) return undefined;

	const header = headers[identityHeader];
	// Node joins a repeated header with commas, and then one part may be the visitor's own.
	const approver = typeof header === 'string' && !header.includes(',') ? personOf(header) : '';
	const fits = approver && (!link.approver || link.approver === approver);
	return fits ? { approver, identifiedBy: 'header' } : undefined;
}

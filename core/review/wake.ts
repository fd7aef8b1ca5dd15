import type { Approval } from '../approvals/approval';
import { executionLink, saveReview, type Review } from '../approvals/review';
import { signToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { DecisionTransaction } from '../state/decisionTransaction';

/** A request that makes n8n act on a decision which was taken elsewhere. */
export interface Nudge {
	to: 'execution' | 'inbox';
	url: string;
	headers: Record<string, string>;
}

/** If n8n has not woken the execution by then, the next visit asks again. */
const WAKE_AGAIN_AFTER_MS = 30_000;

function isDue(review: Review, approvals: Approval[], now: number): boolean {
	const asked = now < (review.wokenAt ?? -Infinity) + WAKE_AGAIN_AFTER_MS;
	const closed = approvals.every(({ state }) => state !== 'pending');
	return review.waits && (closed || review.needsTelling === true) && !review.collected && !asked;
}

/**
 * Whether this visit to the waiting execution is the one to wake it. Any visit may: the last request
 * can have been revoked, or n8n can have stopped just after the decision.
 */
export function claimWake(
	txn: DecisionTransaction,
	review: Review,
	approvals: Approval[],
): boolean {
	if (!isDue(review, approvals, txn.tx.now)) return false;
	saveReview(txn, { ...review, wokenAt: txn.tx.now });
	return true;
}

export function firesInbox({ inbox, waits, later }: Review): boolean {
	return inbox !== '' && (!waits || later === true);
}

/** Only a visit to its own page wakes an execution. `approvals` are all of the review's. */
export function wakeNudges(
	store: Store,
	review: Review,
	approvals: Approval[],
	now: number,
): Nudge[] {
	const [page] = review.wakeUrls ?? [];
	if (!page || !isDue(review, approvals, now)) return [];
	const { approver } = page;
	const headers = review.identityHeader ? { [review.identityHeader]: approver || 'n8n' } : {};
	return [{ to: 'execution', url: executionLink(store, review, approver)!, headers }];
}

/** All that must follow a change to this request that no page of its own has made. */
export async function nudgesFor(store: Store, approvalId: string): Promise<Nudge[]> {
	const approval = await store.read('approval', approvalId);
	const review = approval && (await store.read('review', approval.reviewId));
	if (!review) return [];
	const approvals = await Promise.all(review.approvalIds.map((id) => store.read('approval', id)));
	const nudges = wakeNudges(
		store,
		review,
		approvals.filter((one) => one !== undefined),
		Date.now(),
	);
	if (review.address && (approval.unannounced || (review.needsTelling && !review.waits))) {
		const token = signToken(store.secret, 'link', 'announce', approvalId);
		nudges.push({ to: 'inbox', url: `${review.address}?announce=${token}`, headers: {} });
	}
	return nudges;
}

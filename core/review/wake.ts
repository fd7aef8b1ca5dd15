import type { Approval } from '../approvals/approval';
import { hasWaiter, executionLink, saveReview, type Review } from '../approvals/review';
import { signToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { DecisionTransaction } from '../state/decisionTransaction';

/** A request that makes n8n act on a decision which was taken elsewhere. */
export interface WakeUp {
	to: 'execution' | 'inbox';
	url: string;
	headers: Record<string, string>;
}

/** If n8n has not woken the execution by then, the next visit asks again. */
const WAKE_AGAIN_AFTER_MS = 30_000;

function isDue(review: Review, approvals: Approval[], now: number): boolean {
	if (review.waiter.state !== 'waiting') return false;
	const asked = now < (review.waiter.wokenAt ?? -Infinity) + WAKE_AGAIN_AFTER_MS;
	const closed = approvals.every(({ state }) => state !== 'pending');
	return (closed || review.needsTelling === true) && !asked;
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
	const { waiter } = review;
	if (waiter.state !== 'waiting' || !isDue(review, approvals, txn.tx.now)) return false;
	saveReview(txn, { ...review, waiter: { ...waiter, wokenAt: txn.tx.now } });
	return true;
}

export function firesInbox({ inbox, waiter }: Review): boolean {
	return inbox !== '' && (waiter.state === 'none' || waiter.answeredFirst);
}

/** Only a visit to its own page wakes an execution. `approvals` are all of the review's. */
export function executionWakeUps(
	store: Store,
	review: Review,
	approvals: Approval[],
	now: number,
): WakeUp[] {
	const page = review.waiter.state === 'waiting' && review.waiter.pages?.urls[0];
	if (!page || !isDue(review, approvals, now)) return [];
	const { approver } = page;
	const headers = review.identityHeader ? { [review.identityHeader]: approver || 'n8n' } : {};
	return [{ to: 'execution', url: executionLink(store, review, approver)!, headers }];
}

/** All that must follow a change to this request that no page of its own has made. */
export async function wakeUpsFor(store: Store, approvalId: string): Promise<WakeUp[]> {
	const approval = await store.read('approval', approvalId);
	const review = approval && (await store.read('review', approval.reviewId));
	if (!review) return [];
	const approvals = await Promise.all(review.approvalIds.map((id) => store.read('approval', id)));
	const wakeUps = executionWakeUps(
		store,
		review,
		approvals.filter((one) => one !== undefined),
		Date.now(),
	);
	if (review.address && (approval.unannounced || (review.needsTelling && !hasWaiter(review)))) {
		const token = signToken(store.secret, 'link', 'announce', approvalId);
		wakeUps.push({ to: 'inbox', url: `${review.address}?announce=${token}`, headers: {} });
	}
	return wakeUps;
}

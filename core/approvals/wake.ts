import type { GuardContext, WakeUp } from '../state/guardContext';
import type { Approval } from './approval';
import { hasWaiter, executionLink, saveReview, type Review } from './review';
import { signToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { DecisionTransaction } from '../state/decisionTransaction';

export type { WakeUp };

/** If n8n has not woken the execution by then, the next visit asks again. */
const WAKE_AGAIN_AFTER_MS = 30_000;

function isDue(review: Review, approvals: Approval[], now: number): boolean {
	if (review.waiter.state !== 'waiting') return false;
	const asked = now < (review.waiter.wokenAt ?? -Infinity) + WAKE_AGAIN_AFTER_MS;
	const seen = new Set(review.waiter.seen);
	const isDecided = approvals.some(({ id, state }) => state !== 'pending' && !seen.has(id));
	return (isDecided || review.needsTelling === true) && !asked;
}

/**
 * Whether this visit to the waiting execution is the one to wake it. Any visit may: a request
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

/** Only a visit to its own page wakes an execution. It is due if one of `approvals` has news for it. */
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
	const wasWoken = review.waiter.state === 'waiting' && review.waiter.wokenAt;
	const now = wasWoken ? await store.transact((tx) => tx.now) : 0;
	const wakeUps = executionWakeUps(store, review, [approval], now);
	if (review.address && (approval.unannounced || (review.needsTelling && !hasWaiter(review)))) {
		const token = signToken(store.secret, 'link', 'announce', approvalId);
		wakeUps.push({ to: 'inbox', url: `${review.address}?announce=${token}`, headers: {} });
	}
	return wakeUps;
}

export async function wakeFor(guard: GuardContext, approvalId: string): Promise<void> {
	await guard.wake?.(await wakeUpsFor(guard.store, approvalId));
}

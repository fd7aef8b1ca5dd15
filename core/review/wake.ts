import type { DecisionTransaction } from '../state/decisionTransaction';
import type { Applied } from './applyAnswer';
import { saveReview, type Review, type ReviewLink } from '../approvals/review';

/** If n8n has not woken the execution by then, the next visit asks again. */
const WAKE_AGAIN_AFTER_MS = 30_000;

function isDue(review: Review, { approvals }: Applied, now: number): boolean {
	const asked = now < (review.wokenAt ?? -Infinity) + WAKE_AGAIN_AFTER_MS;
	const closed = approvals.every(({ state }) => state !== 'pending');
	return review.waits && closed && !review.collected && !asked;
}

/**
 * Whether this visit to the waiting execution is the one to wake it. Any visit may: the last request
 * can have been revoked, or n8n can have stopped just after the decision.
 */
export function claimWake(txn: DecisionTransaction, review: Review, applied: Applied): boolean {
	if (!isDue(review, applied, txn.tx.now)) return false;
	saveReview(txn, { ...review, wokenAt: txn.tx.now });
	return true;
}

/** An inbox cannot wake an execution, so it sends the visitor on to that execution's own page. */
export function wakeUrl(
	review: Review,
	{ approver }: ReviewLink,
	applied: Applied,
	now: number,
): string | undefined {
	const { decided, late, approvals } = applied;
	const matters = decided.length > 0 || (!late && approvals.some((a) => a.state === 'approved'));
	if (!matters || !isDue(review, applied, now)) return undefined;
	return review.wakeUrls?.find((entry) => entry.approver === approver)?.url;
}

import type { GuardContext } from '../state/guardContext';
import { readStops, STOP_RETRY_SECONDS, stopFor } from '../state/stops';

/** When to look again, if every request of a review is decided and a stop covers one that is approved. */
export async function pausedByStop(
	{ store }: GuardContext,
	reviewId: string,
): Promise<Date | undefined> {
	const stops = await readStops(store);
	const review = stops.length > 0 && (await store.read('review', reviewId));
	if (!review) return undefined;
	const approvals = await Promise.all(review.approvalIds.map((id) => store.read('approval', id)));
	if (approvals.some((approval) => approval?.state === 'pending')) return undefined;
	const isStopped = approvals.some((one) => one?.state === 'approved' && stopFor(stops, one.call));
	return isStopped ? new Date(Date.now() + STOP_RETRY_SECONDS * 1000) : undefined;
}

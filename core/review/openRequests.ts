import { listAll } from '../state/listAll';
import type { Store } from '../model/store';
import type { Approval } from '../approvals/approval';
import { isAddressedTo, requestView } from '../approvals/requestView';
import { linkToken, type Review } from '../approvals/review';
import type { InboxView, RequestView } from '../approvals/view';

/** What waits for one approver at the inbox of `visited`, the most urgent first. */
export async function openRequests(
	store: Store,
	visited: Review,
	approver: string,
	now: number,
): Promise<InboxView['reviews']> {
	const byReview = new Map<string, RequestView[]>();
	for await (const approval of listAll<Approval>(store, { kind: 'approval', state: 'pending' })) {
		const open = approval.inbox === visited.inbox && now < approval.expiresAt;
		if (!open || !isAddressedTo(approval, approver)) continue;
		// A request that needs a sign-in is not shown on the strength of a link alone.
		const { identityHeader } = (await store.read<Review>('review', approval.reviewId))!;
		if (identityHeader && identityHeader !== visited.identityHeader) continue;
		if (!byReview.has(approval.reviewId)) byReview.set(approval.reviewId, []);
		byReview.get(approval.reviewId)!.push(await requestView(store, approval, approver));
	}
	return [...byReview]
		.map(([reviewId, requests]) => ({
			link: `?review=${linkToken(store, { reviewId, approver })}`,
			requests,
		}))
		.sort((a, b) => a.requests[0].expiresAt - b.requests[0].expiresAt);
}

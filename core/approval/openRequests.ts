import { listAll } from '../ledger/listAll';
import type { Store } from '../store';
import type { Approval } from './approval';
import { isAddressedTo, requestView } from './requestView';
import { linkToken } from './review';
import type { InboxView, RequestView } from './view';

/** What waits for one approver at one inbox, the most urgent first. */
export async function openRequests(
	store: Store,
	inbox: string,
	approver: string,
	now: number,
): Promise<InboxView['reviews']> {
	const byReview = new Map<string, RequestView[]>();
	for await (const approval of listAll<Approval>(store, { kind: 'approval', state: 'pending' })) {
		const open = approval.inbox === inbox && now < approval.expiresAt;
		if (!open || !isAddressedTo(approval, approver)) continue;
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

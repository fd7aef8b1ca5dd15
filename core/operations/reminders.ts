import { approvedBy, saveApproval, type Approval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { mendRequests, pageOf } from '../approvals/mendRequests';
import type { Addressed } from '../approvals/notifyApprovers';
import { personOf } from '../approvals/person';
import { requestView } from '../approvals/requestView';
import {
	addressOf,
	hasWaiter,
	executionLink,
	linkToken,
	withToken,
	type Review,
} from '../approvals/review';
import type { Store } from '../model/store';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';

/** However short a request's life, it is reminded of in this last part of it. */
const LAST_PART = 1 / 4;

function linkFor(store: Store, review: Review, approver: string): string | undefined {
	const address = addressOf(review);
	if (!address) return executionLink(store, review, approver);
	return withToken(address, linkToken(store, { reviewId: review.id, approver }));
}

/**
 * The messages that are due: one, once, for each approver of a request that expires within
 * `withinMs`, and any that could not be sent earlier. They count as sent when they are given out.
 */
export async function takeReminders(guard: GuardContext, withinMs: number): Promise<Addressed[]> {
	const { store } = guard;
	await mendRequests(guard);
	const now = await store.transact((tx) => tx.now);
	const isClose = ({ remindedAt, requestedAt, expiresAt }: Approval): boolean =>
		!remindedAt && expiresAt - now <= Math.min(withinMs, (expiresAt - requestedAt) * LAST_PART);
	const messages: Addressed[] = [];
	for await (const stored of listAll(store, { kind: 'approval', state: 'pending' })) {
		// A shared link has no recipient that the store knows of.
		if (stored.delivery !== 'sent' || stored.approvers.length === 0) continue;
		if (!isClose(stored) && !stored.untold?.length) continue;
		const review = (await store.read('review', stored.reviewId))!;
		if (hasWaiter(review) && (await guard.hasEnded?.(review.executionId))) continue;
		if (addressOf(review) && (await pageOf(guard, review))?.state === 'gone') continue;
		const { approval, due } = await inTransaction(guard, async (txn) => {
			const approval = await mustReadApproval(txn, stored.id);
			const { state, approvers, untold = [], remindedAt } = approval;
			const due = (state === 'pending' ? approvers : [])
				.filter((person) => isClose(approval) || untold.includes(person))
				.filter(
					(person) => !approvedBy(approval).includes(person) && linkFor(store, review, person),
				);
			saveApproval(txn, {
				...approval,
				remindedAt: isClose(approval) ? now : remindedAt,
				untold: untold.filter((person) => !due.includes(person)),
			});
			return { approval, due };
		});
		for (const person of due) {
			messages.push({
				approver: review.recipients.find((name) => personOf(name) === person) ?? person,
				url: linkFor(store, review, person)!,
				requests: [await requestView(store, approval, person)],
			});
		}
	}
	return messages;
}

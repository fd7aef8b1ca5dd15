import type { Store } from '../model/store';
import { inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext, ReviewPage } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { approvedBy, closeApproval, saveApproval, type Approval } from './approval';
import { mustReadApproval } from './collectDecisions';
import { dropRemoved } from './dropRemoved';
import { removeListings } from './listings';
import { areEnough } from './needs';
import { oweMessages } from './notifyApprovers';
import { hasWaiter, mustReadReview, saveReview, type Review } from './review';
import { wakeFor } from './wake';

// A workflow may change under an open request. These keep the request in front of someone, or end it.

/** Another n8n that shares the store has executions and workflows which this one cannot see. */
async function isStillWaiting(guard: GuardContext, review: Review): Promise<boolean> {
	const { waiter, instanceId = guard.instanceId, executionId } = review;
	if (waiter.state !== 'waiting') return false;
	return instanceId !== guard.instanceId || !(await guard.hasEnded?.(executionId));
}

export async function pageOf(guard: GuardContext, review: Review): Promise<ReviewPage | undefined> {
	const isOurs = review.address && review.instanceId === guard.instanceId;
	return isOurs ? await guard.pageOf?.(review) : undefined;
}

/** In doubt, it does. */
function sendsMessages(page?: ReviewPage): boolean {
	return !page || (page.state === 'served' && page.notifies);
}

/** Whether a message that is owed for this review would be sent at once. */
export async function canTell(guard: GuardContext, review: Review): Promise<boolean> {
	if (hasWaiter(review)) return await isStillWaiting(guard, review);
	return sendsMessages(await pageOf(guard, review));
}

/** Has the links of a review lead to this page, or to its execution's own, and sends them again. */
async function moveTo(txn: DecisionTransaction, id: string, page: ReviewPage): Promise<void> {
	const review = await mustReadReview(txn, id);
	if (page.state === 'gone' ? review.pageIsGone : review.inbox === page.inbox) return;
	const inbox = page.state === 'gone' ? review.inbox : page.inbox;
	const address = review.address?.slice(0, review.address.length - review.inbox.length) + inbox;
	saveReview(txn, { ...review, inbox, address, pageIsGone: page.state === 'gone' });
	for (const approvalId of review.approvalIds) {
		const approval = await mustReadApproval(txn, approvalId);
		removeListings(txn.tx, approval);
		if (approval.state === 'pending') {
			const people = approval.approvers.length ? approval.approvers : [''];
			const undecided = people.filter((person) => !approvedBy(approval).includes(person));
			await oweMessages(txn, approval, undecided);
			const details = { approvalId, approvers: undecided };
			txn.record(approval.call, approval.tool, { event: 'approval', outcome: 'moved', details });
		}
		saveApproval(txn, { ...approval, inbox });
	}
}

/** Why nobody can decide a request any more, or nothing would run it, if so. */
function deadEnd(approval: Approval, page?: ReviewPage): string | undefined {
	if (page?.state === 'gone') return 'Its review page is no longer published';
	if (sendsMessages(page)) return undefined;
	const { approvers, untold = [] } = approval;
	const reached = approvers.filter((person) => !untold.includes(person));
	return untold.length > 0 && !areEnough(approval, reached)
		? 'Its approvers have not been sent a link that works'
		: undefined;
}

/**
 * Follows what has changed around a pending request, and says whether that has ended it. One that
 * waits for a page to come back, or for a Retry, is given up only for a repeat, which can ask afresh.
 */
async function mend(guard: GuardContext, stored: Approval, isRepeated: boolean): Promise<boolean> {
	const review =
		stored.delivery !== 'inChat' && (await guard.store.read('review', stored.reviewId));
	if (!review || stored.state !== 'pending') return false;
	await dropRemoved(guard, review, stored);
	const page = await pageOf(guard, review);
	const [isPageGone, waits] = [page?.state === 'gone', await isStillWaiting(guard, review)];
	const hasMoved =
		page?.state === 'gone' ? waits && !review.pageIsGone : page?.inbox !== review.inbox;
	if (page && hasMoved) await inTransaction(guard, (txn) => moveTo(txn, review.id, page));

	const whyDead = (approval: Approval): string | undefined => {
		if (waits || approval.state !== 'pending') return undefined;
		if (!hasWaiter(review)) return isRepeated ? deadEnd(approval, page) : undefined;
		return isRepeated || isPageGone ? 'The run that waited for it was stopped' : undefined;
	};
	let approval = (await guard.store.read('approval', stored.id)) ?? stored;
	if (whyDead(approval)) {
		approval = await inTransaction(guard, async (txn) => {
			const current = await mustReadApproval(txn, stored.id);
			const because = whyDead(current);
			if (because) await closeApproval(txn, current, 'void', because);
			return current;
		});
	}
	if (waits || approval.untold?.length) await wakeFor(guard, stored.id);
	return approval.state === 'void';
}

/** For the requests that calls are about to join. Gives the ids of those that are now void. */
export async function mendRepeated(
	guard: GuardContext,
	approvals: Approval[],
): Promise<Set<string>> {
	const voided = new Set<string>();
	for (const approval of new Map(approvals.map((one) => [one.id, one])).values())
		if (await mend(guard, approval, true)) voided.add(approval.id);
	return voided;
}

/** For every open request. It also sends again a wake-up that was lost. */
export async function mendRequests(guard: GuardContext): Promise<void> {
	for await (const approval of listAll(guard.store, { kind: 'approval', state: 'pending' }))
		await mend(guard, approval, false);
	for await (const { id } of listAll(guard.store, { kind: 'approval', state: 'approved' }))
		await wakeFor(guard, id);
}

const MEND_EVERY_MS = 300_000;
const lastMended = new WeakMap<Store, number>();

/** Rides on ordinary use, for the changes that n8n tells no node of, such as one to a credential. */
export async function mendNowAndThen(guard: GuardContext): Promise<void> {
	const now = performance.now();
	if (!lastMended.has(guard.store)) lastMended.set(guard.store, now);
	if (now - lastMended.get(guard.store)! < MEND_EVERY_MS) return;
	lastMended.set(guard.store, now);
	await mendRequests(guard);
}

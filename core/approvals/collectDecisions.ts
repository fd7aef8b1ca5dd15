import { StoreError } from '../base/errors';
import type { Answer, Call, Waiting } from '../model/call';
import { decideEach, inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { answerOf } from './answerOf';
import { readApproval, type Approval } from './approval';
import { personOf } from './person';
import { linkToken, mustReadReview, saveReview, withToken } from './review';

export async function mustReadApproval(txn: DecisionTransaction, id: string): Promise<Approval> {
	const approval = await readApproval(txn, id);
	if (!approval) throw new StoreError(`The store has lost the approval ${id}`);
	return approval;
}

async function storedAnswer(
	txn: DecisionTransaction,
	approvalId: string,
	call?: Call,
): Promise<Answer> {
	const approval = await mustReadApproval(txn, approvalId);
	return answerOf(txn, approval, call ?? approval.call);
}

/** Answers each request as it stands in the store, which for an open one is `approval_pending`. */
export async function currentAnswers(
	guard: GuardContext,
	answers: Array<Answer | Waiting>,
): Promise<Answer[]> {
	if (answers.every((answer) => answer.status !== 'waiting')) return answers;
	return await decideEach(guard, answers, async (txn, answer) =>
		answer.status === 'waiting' ? await storedAnswer(txn, answer.approvalId) : answer,
	);
}

async function afterWait(txn: DecisionTransaction, entry: Answer | Waiting): Promise<Answer> {
	if (entry.status === 'waiting') return await storedAnswer(txn, entry.approvalId);
	// It needed no approval, but it was held as long as the others, and its facts are as old.
	if (entry.status === 'passed') {
		return { ...entry, call: { ...entry.call, waited: true, factsSince: txn.tx.now } };
	}
	// A repeat that joined an open request, which may have been decided since.
	const joined = entry.approval?.state === 'pending' && entry.approval.id;
	return joined && (await txn.tx.get('approval', joined))
		? await storedAnswer(txn, joined, entry.call as Call)
		: entry;
}

/**
 * The answers after a wait, read from the store alone; or the time to wait until, while a request is
 * still open. `waitingUrl` gives the execution's own page, by which an inbox wakes it.
 */
export async function collectDecisions(
	guard: GuardContext,
	reviewId: string,
	parked: Array<Answer | Waiting>,
	waitingUrl?: (token: string) => string,
): Promise<Answer[] | Date> {
	return await inTransaction(guard, async (txn) => {
		const review = await mustReadReview(txn, reviewId);
		const answeredFirst = review.waiter.state !== 'none' && review.waiter.answeredFirst;
		for (const id of review.approvalIds) {
			if ((await mustReadApproval(txn, id)).state !== 'pending') continue;
			const pages = waitingUrl && {
				secret: guard.store.retired.length,
				urls: review.recipients.map(personOf).map((approver) => ({
					approver,
					url: withToken(waitingUrl(linkToken(guard.store, { reviewId, approver })), ''),
				})),
			};
			saveReview(txn, { ...review, waiter: { state: 'waiting', answeredFirst, pages } });
			return new Date(review.expiresAt);
		}
		saveReview(txn, { ...review, waiter: { state: 'resumed', answeredFirst } });

		const answers: Answer[] = [];
		for (const entry of parked) answers.push(await afterWait(txn, entry));
		return answers;
	});
}

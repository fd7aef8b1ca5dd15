import type { Answer } from '../call/types';
import { StoreError } from '../errors';
import type { Waiting } from '../gates/requestApprovals';
import { decideEach, takeTurn, type Turn } from '../gates/turn';
import type { Guard } from '../guard';
import { answerOf } from './answerOf';
import { readApproval, type Approval } from './approval';
import type { Review } from './review';

export async function mustReadApproval(turn: Turn, id: string): Promise<Approval> {
	const approval = await readApproval(turn, id);
	if (!approval) throw new StoreError(`The store has lost the approval ${id}`);
	return approval;
}

async function storedAnswer(turn: Turn, approvalId: string): Promise<Answer> {
	const approval = await mustReadApproval(turn, approvalId);
	return answerOf(turn, approval, approval.call);
}

/** Answers each request as it stands in the store, which for an open one is `approval_pending`. */
export async function currentAnswers(
	guard: Guard,
	answers: Array<Answer | Waiting>,
): Promise<Answer[]> {
	if (answers.every((answer) => answer.status !== 'waiting')) return answers;
	return await decideEach(guard, answers, async (turn, answer) =>
		answer.status === 'waiting' ? await storedAnswer(turn, answer.approvalId) : answer,
	);
}

/**
 * The answers after a wait, read from the store alone; or the time to wait until, if the execution
 * woke while a request is still open.
 */
export async function collectDecisions(
	guard: Guard,
	reviewId: string,
	parked: Array<Answer | Waiting>,
): Promise<Answer[] | Date> {
	return await takeTurn(guard, async (turn) => {
		const review = await turn.tx.get<Review>('review', reviewId);
		if (!review) throw new StoreError(`The store has lost the review ${reviewId}`);
		for (const id of review.approvalIds) {
			if ((await mustReadApproval(turn, id)).state === 'pending') return new Date(review.expiresAt);
		}
		turn.tx.put('review', reviewId, { ...review, collected: true }, { pruneAt: review.keepUntil });

		const answers: Answer[] = [];
		for (const entry of parked) {
			if (entry.status === 'waiting') answers.push(await storedAnswer(turn, entry.approvalId));
			else if (entry.status !== 'passed') answers.push(entry);
			// It needed no approval, but it was held as long as the others, and its facts are as old.
			else
				answers.push({ ...entry, call: { ...entry.call, waited: true, factsSince: turn.tx.now } });
		}
		return answers;
	});
}

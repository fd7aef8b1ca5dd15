import { StoreError } from '../base/errors';
import type { Answer, Call, Waiting } from '../model/call';
import { decideEach, takeTurn, type Turn } from '../state/decisionTransaction';
import type { Guard } from '../state/guardContext';
import { answerOf } from './answerOf';
import { readApproval, type Approval } from './approval';
import { personOf } from './person';
import { linkToken, mustReadReview, saveReview, withToken } from './review';

export async function mustReadApproval(turn: Turn, id: string): Promise<Approval> {
	const approval = await readApproval(turn, id);
	if (!approval) throw new StoreError(`The store has lost the approval ${id}`);
	return approval;
}

async function storedAnswer(turn: Turn, approvalId: string, call?: Call): Promise<Answer> {
	const approval = await mustReadApproval(turn, approvalId);
	return answerOf(turn, approval, call ?? approval.call);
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

async function afterWait(turn: Turn, entry: Answer | Waiting): Promise<Answer> {
	if (entry.status === 'waiting') return await storedAnswer(turn, entry.approvalId);
	// It needed no approval, but it was held as long as the others, and its facts are as old.
	if (entry.status === 'passed') {
		return { ...entry, call: { ...entry.call, waited: true, factsSince: turn.tx.now } };
	}
	// A repeat that joined an open request, which may have been decided since.
	const joined = entry.approval?.state === 'pending' && entry.approval.id;
	return joined && (await turn.tx.get('approval', joined))
		? await storedAnswer(turn, joined, entry.call as Call)
		: entry;
}

/**
 * The answers after a wait, read from the store alone; or the time to wait until, while a request is
 * still open. `waitingUrl` gives the execution's own page, to which an inbox sends the last to decide.
 */
export async function collectDecisions(
	guard: Guard,
	reviewId: string,
	parked: Array<Answer | Waiting>,
	waitingUrl?: (token: string) => string,
): Promise<Answer[] | Date> {
	return await takeTurn(guard, async (turn) => {
		const review = await mustReadReview(turn, reviewId);
		for (const id of review.approvalIds) {
			if ((await mustReadApproval(turn, id)).state !== 'pending') continue;
			if (review.inbox && waitingUrl) {
				const wakeUrls = review.recipients.map(personOf).map((approver) => ({
					approver,
					url: withToken(waitingUrl(linkToken(guard.store, { reviewId, approver })), ''),
				}));
				saveReview(turn, { ...review, wakeUrls });
			}
			return new Date(review.expiresAt);
		}
		saveReview(turn, { ...review, collected: true, wakeUrls: undefined });

		const answers: Answer[] = [];
		for (const entry of parked) answers.push(await afterWait(turn, entry));
		return answers;
	});
}

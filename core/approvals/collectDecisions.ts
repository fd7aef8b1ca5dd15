import { StoreError } from '../base/errors';
import type { Answer, Call, Waiting } from '../model/call';
import { decideEach, inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { STOP_RETRY_SECONDS, stopFor, STOPS } from '../state/stops';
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

type Entry = Answer | Waiting;

/** The request that an entry opened, or that a repeat joined while it was pending. */
function awaitedBy(entry: Entry): string | undefined {
	if (entry.status === 'waiting') return entry.approvalId;
	return entry.approval?.state === 'pending' ? entry.approval.id : undefined;
}

async function afterWait(txn: DecisionTransaction, entry: Entry): Promise<Answer> {
	if (entry.status === 'waiting') return await storedAnswer(txn, entry.approvalId);
	// It needed no approval, but it was held while the others were asked about, and its facts are older.
	if (entry.status === 'passed') {
		return { ...entry, call: { ...entry.call, waited: true, factsSince: txn.tx.now } };
	}
	const joined = awaitedBy(entry);
	return joined && (await txn.tx.get('approval', joined))
		? await storedAnswer(txn, joined, entry.call as Call)
		: entry;
}

export interface Collected {
	/** In the order of those that were parked. */
	answers: Entry[];
	/** When to look again, while one still waits. */
	until?: Date;
}

/**
 * Answers each parked call that has been decided, from the store alone. An approved call that a stop
 * covers goes on waiting. `waitingUrl` gives the execution's own page, by which it is woken.
 */
export async function collectDecisions(
	guard: GuardContext,
	reviewId: string,
	parked: Entry[],
	waitingUrl?: (token: string) => string,
): Promise<Collected> {
	return await inTransaction(guard, async (txn) => {
		const { tx } = txn;
		const review = await mustReadReview(txn, reviewId);
		const { stops = [] } = (await txn.readOnce(STOPS.kind, STOPS.id)) ?? {};
		const [pending, stopped] = [new Set<unknown>(), new Set<unknown>()];
		let until = Infinity;
		for (const entry of parked) {
			if (entry.status !== 'waiting') continue;
			const { id, state, call, expiresAt } = await mustReadApproval(txn, entry.approvalId);
			const isStopped = state === 'approved' && stopFor(stops, call);
			if (state !== 'pending' && !isStopped) continue;
			(isStopped ? stopped : pending).add(id);
			until = Math.min(until, isStopped ? tx.now + STOP_RETRY_SECONDS * 1000 : expiresAt);
		}
		const answers: Entry[] = [];
		for (const entry of parked) {
			const waits = [pending, stopped].some((ids) => ids.has(awaitedBy(entry)));
			answers.push(waits ? entry : await afterWait(txn, entry));
		}

		const answeredFirst = review.waiter.state !== 'none' && review.waiter.answeredFirst;
		if (until === Infinity) {
			saveReview(txn, { ...review, waiter: { state: 'resumed', answeredFirst } });
			return { answers };
		}
		const pages = waitingUrl && {
			secret: guard.store.retired.length,
			urls: review.recipients.map(personOf).map((approver) => ({
				approver,
				url: withToken(waitingUrl(linkToken(guard.store, { reviewId, approver })), ''),
			})),
		};
		const seen = review.approvalIds.filter((id) => !pending.has(id));
		saveReview(txn, { ...review, waiter: { state: 'waiting', answeredFirst, pages, seen } });
		return { answers, until: new Date(until) };
	});
}

/**
 * The places of the answers that go on now, and of those that stay parked. A repeat stays with the call
 * that it joined, and a held result is put to a person only once the calls beside it are decided.
 */
export function sortPaused(answers: Entry[]): { leaving: number[]; staying: number[] } {
	const open = new Set<unknown>(
		answers.flatMap((entry) => (entry.status === 'waiting' ? entry.approvalId : [])),
	);
	const stays = (entry: Entry): boolean =>
		open.has(awaitedBy(entry)) || (open.size > 0 && entry.status === 'refused' && !!entry.held);
	const places = [...answers.keys()];
	return {
		leaving: places.filter((place) => !stays(answers[place])),
		staying: places.filter((place) => stays(answers[place])),
	};
}

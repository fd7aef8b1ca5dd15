import type { Approval } from '../approvals/approval';
import { requestView } from '../approvals/requestView';
import { hasWaiter, type Review } from '../approvals/review';
import type { OutcomeView, RequestView } from '../approvals/view';
import type { GuardContext } from '../state/guardContext';

/** For so long after a decision, its page looks again for the outcome. */
export const OUTCOME_EXPECTED_MS = 60_000;

const NEXT_MESSAGE: OutcomeView = {
	kind: 'notRun',
	why: 'It runs when whoever asked for it next writes.',
};

const STOPPED: OutcomeView = {
	kind: 'notDone',
	why: 'The workflow stopped before it ran this. It can still run if it is retried or asked for again before the approval expires.',
};

const OVERDUE: OutcomeView = {
	kind: 'notRun',
	why: 'It should have run by now. Tell whoever looks after the workflow.',
};

/** A request for a page. Of an approved call that nothing is about to run, it says so. */
export async function shownRequest(
	guard: GuardContext,
	review: Review,
	approval: Approval,
	approver: string,
	now: number,
): Promise<RequestView> {
	const { store } = guard;
	const { id, state, news, decidedAt = now } = approval;
	const isLeft =
		state === 'approved' &&
		(hasWaiter(review)
			? await guard.hasEnded?.(review.executionId)
			: now - decidedAt >= OUTCOME_EXPECTED_MS);
	if (!isLeft) return await requestView(store, approval, approver);

	// The execution may have run the call just before it ended.
	const latest = (await store.read('approval', id)) ?? approval;
	const view = await requestView(store, latest, approver);
	if (view.outcome?.kind !== 'notRun' || view.outcome.why) return view;
	return { ...view, outcome: news ? NEXT_MESSAGE : hasWaiter(review) ? STOPPED : OVERDUE };
}

import { readApproval, saveApproval } from '../approvals/approval';
import { hasWaiter, mustReadReview } from '../approvals/review';
import { readToken } from '../base/keyed';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { BROKEN_LINK, plainPage, type Visit, type VisitRequest } from './visit';

/** Has the inbox fire, once, for what was decided or reassigned away from its pages. */
export async function announce(
	guard: GuardContext,
	{ query, inbox, notifies }: VisitRequest,
): Promise<Visit> {
	const id = readToken<string>(guard.store.secret, 'link', 'announce', query.announce);
	if (!id) return plainPage(404, BROKEN_LINK);
	return await inTransaction(guard, async (txn) => {
		const approval = await readApproval(txn, id);
		if (approval?.inbox !== inbox) return plainPage(404, BROKEN_LINK);
		const review = await mustReadReview(txn, approval.reviewId);
		if (approval.unannounced) saveApproval(txn, { ...approval, unannounced: undefined });
		return {
			...plainPage(200, { title: 'Noted', help: 'There is nothing to do here.' }),
			decided: approval.unannounced ? [id] : [],
			toTell: notifies && review.needsTelling && !hasWaiter(review) ? [review.id] : [],
		};
	});
}

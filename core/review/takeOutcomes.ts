import { saveApproval, type Chat } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { chatList } from '../approvals/listings';
import { isUnderWay } from '../approvals/outcome';
import { requestView } from '../approvals/requestView';
import type { RequestView } from '../approvals/view';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';

/**
 * The requests that have ended, and whose user in this messenger has not heard how. They count as told
 * when they are given out. The model still hears with the user's next message.
 */
export async function takeOutcomes(
	guard: GuardContext,
	channel: string,
): Promise<Array<{ chat: Chat; request: RequestView }>> {
	const { store } = guard;
	const outcomes: Array<{ chat: Chat; request: RequestView }> = [];
	const listed = listAll(store, { kind: 'approvalListing', owner: chatList(channel) });
	for await (const { approvalId } of listed) {
		const stored = await store.read('approval', approvalId);
		const chat = stored?.background?.chat;
		const request = chat && (await requestView(store, stored, ''));
		if (!request || isUnderWay(request.outcome)) continue;
		const isTaken = await inTransaction(guard, async (txn) => {
			const approval = await mustReadApproval(txn, approvalId);
			if (approval.news?.state !== 'due') return false;
			saveApproval(txn, { ...approval, news: { ...approval.news, state: 'dueToModel' } });
			return true;
		});
		if (isTaken) outcomes.push({ chat, request });
	}
	return outcomes;
}

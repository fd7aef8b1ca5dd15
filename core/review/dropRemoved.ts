import { closeApproval, saveApproval, type Approval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { areEnough, namedBy } from '../approvals/needs';
import type { Review } from '../approvals/review';
import { ConfigurationError } from '../base/errors';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { currentTool, sealedTool } from '../state/toolOf';

/** Its approvers whom the registry or the workflow no longer names. The shared link's name is empty. */
async function whoIsRemoved(
	guard: GuardContext,
	review: Review,
	approval: Approval,
): Promise<string[]> {
	const { call, approvers, standIns = {} } = approval;
	const sealed = await sealedTool(guard.store, call);
	// A node without the registry's credential cannot know. The claim checks again.
	const current = await currentTool(guard, call).catch((error: unknown) => {
		if (error instanceof ConfigurationError) return undefined;
		throw error;
	});
	const live = current && 'tool' in current ? current.tool : sealed;
	const removed: string[] = [];
	for (const person of approvers.length ? approvers : ['']) {
		if (Object.hasOwn(standIns, person)) continue;
		const isTheRegistrys = namedBy(sealed).includes(person) || live.approval.approvers.length > 0;
		const [, nodeIds = []] = review.namedOn?.find(([named]) => named === person) ?? [];
		const where = { workflowId: review.workflowId!, nodeIds, testRun: call.testRun };
		if (isTheRegistrys && !namedBy(live).includes(person)) removed.push(person);
		else if (nodeIds.length > 0 && (await guard.stillNames?.(where, person)) === false)
			removed.push(person);
	}
	return removed;
}

/** A request without the approvers who have since been removed. If too few are left, it is void. */
export async function dropRemoved(
	guard: GuardContext,
	review: Review,
	stored: Approval,
): Promise<Approval> {
	if (stored.approvers.length === 0 && stored.removed?.length) return stored;
	const gone = await whoIsRemoved(guard, review, stored);
	if (gone.length === 0) return stored;
	return await inTransaction(guard, async (txn) => {
		const approval = await mustReadApproval(txn, stored.id);
		approval.general ??= approval.approvers;
		approval.approvers = approval.approvers.filter((person) => !gone.includes(person));
		approval.removed = [...new Set([...(approval.removed ?? []), ...gone])];
		const details = { approvalId: approval.id, approvers: gone };
		txn.record(approval.call, approval.tool, {
			event: 'approval',
			outcome: 'approver_removed',
			details,
		});
		if (approval.state === 'pending' && !areEnough(approval, approval.approvers))
			await closeApproval(txn, approval, 'void', 'Too few of its approvers are still approvers');
		else saveApproval(txn, approval);
		return approval;
	});
}

import { closeApproval, readApproval, summaryOf, type Approval } from '../approvals/approval';
import { wakeFor } from '../approvals/wake';
import { redact, redactText } from '../text/redact';
import { sealedTool } from '../state/toolOf';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import type { JsonObject } from '../base/json';
import type { Store } from '../model/store';
import { stateInWords } from './stateInWords';

/** Holds no link: whoever reads the ledger is not thereby an approver. */
export async function describeApproval(store: Store, approval: Approval): Promise<JsonObject> {
	const { call, approvers, quorum } = approval;
	const { user, tenant, traceId } = call.caller;
	const { id, state, votes } = summaryOf(approval);
	return {
		id,
		state,
		subject: approval.held ? 'result' : 'call',
		tool: call.tool,
		summary: approval.summary ?? call.tool,
		args: redact(call.arguments, (await sealedTool(store, call)).redact),
		user,
		tenant,
		traceId,
		approvers,
		quorum,
		votes,
		testRun: call.testRun,
		requestedAt: new Date(approval.requestedAt).toISOString(),
		expiresAt: new Date(approval.expiresAt).toISOString(),
	};
}

/** Withdraws a request, or an approval that has not been used. */
export async function revokeApproval(
	guard: GuardContext,
	{ id, by, reason }: { id: string; by: string; reason: string },
): Promise<JsonObject> {
	const answer = await inTransaction(guard, async (txn): Promise<JsonObject> => {
		const approval = await readApproval(txn, id);
		if (!approval) return { id, revoked: false, problem: 'There is no approval with this ID.' };
		const { state } = approval;
		if (state !== 'pending' && state !== 'approved') {
			return { id, state, revoked: false, problem: `It is already ${stateInWords(state)}.` };
		}
		const why = redactText(reason);
		const because = [by && `Revoked by ${by}`, why].filter(Boolean).join(': ');
		await closeApproval(txn, approval, 'revoked', because || undefined, { by, reason: why });
		return { id, state: approval.state, revoked: true };
	});
	await wakeFor(guard, id);
	return answer;
}

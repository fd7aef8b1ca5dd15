import { readCaller } from '../model/readCaller';
import { markUnknown, readClaim } from '../claims/claim';
import { inTransaction } from '../state/decisionTransaction';
import { executionTraceId } from '../steps/validateCalls';
import type { GuardContext } from '../state/guardContext';
import type { JsonObject } from '../base/json';
import { cleanText } from '../text/cleanText';
import { describeClaim } from './claims';
import { listAll } from '../state/listAll';

export interface Failure {
	workflowId: string;
	executionId: string;
	node: string;
	message: string;
}

/** The failed execution's last decision is recent, so the search for it can be short. */
const LOOK_BACK_MS = 3_600_000;

/** Records a failed execution. What it had claimed may or may not have happened, so is unknown. */
export async function recordFailure(guard: GuardContext, failure: Failure): Promise<JsonObject> {
	const { store } = guard;
	const { workflowId, executionId, node } = failure;
	const failed = { ...guard, workflowId, executionId };
	const keys: string[] = [];
	const open = listAll(store, { kind: 'claim', state: 'running', owner: executionId });
	// A trigger that fails has no execution, and so no claims or decisions.
	if (executionId) for await (const { key } of open) keys.push(key);
	const where = { execution_id: executionId, workflow_id: workflowId };
	const query = { where, from: Date.now() - LOOK_BACK_MS };
	const [last] = executionId
		? await store.queryAudit({ ...query, newestFirst: true, limit: 1 })
		: [];
	const traceId = last?.trace_id || executionTraceId(failed);
	const message = cleanText(failure.message);

	return await inTransaction(failed, async (txn) => {
		const unknownClaims: JsonObject[] = [];
		for (const key of keys) {
			const claim = await readClaim(txn, key);
			// Several n8n instances can share a store, and each numbers its executions from 1.
			const own = claim?.executionId === executionId && claim.workflowId === workflowId;
			if (!own || claim.state !== 'running') continue;
			await markUnknown(txn, claim, 'The execution failed');
			unknownClaims.push(describeClaim(claim));
		}
		const { acting_user: user, tenant_id: tenant, agent_session_id: session } = last ?? {};
		const caller = readCaller({ user, tenant, session, traceId });
		const call = { id: last?.call_id ?? '', tool: last?.tool_name ?? '', caller };
		txn.record({ ...call, reply: { shape: 'plain' } }, undefined, {
			event: 'failure',
			outcome: 'failed',
			details: { node, message },
		});
		return { traceId, workflowId, executionId, node, message, unknownClaims };
	});
}

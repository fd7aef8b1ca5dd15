import { randomUUID } from 'node:crypto';
import { readApproval } from '../approvals/approval';
import { approvalMismatch } from '../approvals/approvalMismatch';
import type { Call, Passed } from '../model/call';
import { isSameAsker } from '../model/sameAsker';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { evaluatePolicy } from '../checks/evaluatePolicy';
import type { Tool } from '../registry/types';
import { moveClaim, type Claim } from '../claims/claim';
import { renewSpends } from '../limits/tallies';
import { handOver, withOwner } from './startRun';

/**
 * Sends an unknown call again, exactly as before, if the service will honour its key for the whole
 * lease. The first run may have done nothing, so the policy must hold as it would for a new call.
 */
export async function rerunUnknown(
	txn: DecisionTransaction,
	tool: Tool,
	delivered: Call,
	claim: Claim,
): Promise<Passed | undefined> {
	const { tx, guard } = txn;
	const { honouredMs = 0, leaseMs } = tool.once;
	const leaseUntil = tx.now + leaseMs;
	const same =
		claim.proposalHash === delivered.proposalHash &&
		claim.call.reads === delivered.reads &&
		(claim.call.testRun ?? false) === delivered.testRun &&
		isSameAsker(claim.call, delivered);
	const honoured = leaseUntil <= claim.keyIssuedAt + honouredMs;
	if (claim.state !== 'unknown' || claim.erased || !same || !honoured) return undefined;

	const key = { ...delivered.key!, id: claim.key };
	const call = { ...delivered, key, arguments: claim.arguments, inputHash: claim.call.inputHash };
	const verdict = evaluatePolicy(tool, await txn.ruleInput(call));
	if (verdict.decision === 'deny') return undefined;
	const asks = verdict.asks.filter(({ otherwise }) => !otherwise);
	if (asks.length > 0) {
		const approval = claim.approvalId ? await readApproval(txn, claim.approvalId) : undefined;
		const covered =
			approval?.state === 'used' &&
			tx.now < approval.expiresAt &&
			!approvalMismatch(approval, tool, call, { ...verdict, asks }, tx.now);
		if (!covered) return undefined;
	}
	const owner = randomUUID();
	const renewal = { spent: claim.spends, charges: verdict.charges, ref: owner };
	const spends = await renewSpends(txn, tool, call, renewal);
	if (!spends) return undefined;

	const { workflowId, executionId } = guard;
	const owners = withOwner(claim, owner);
	const again = { ...claim, owners, workflowId, executionId, leaseUntil, spends, rerun: true };
	await moveClaim(txn, again, { state: 'running' });
	const run = { owner, idempotencyKey: claim.idempotencyKey };
	const reasons = ['rerun: the service honours the key', ...verdict.observed];
	return await handOver(txn, tool, call, run, reasons);
}

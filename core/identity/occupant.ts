import type { Approval } from '../approvals/approval';
import { openRequestAt } from '../approvals/openRequests';
import { standingAt, type Claim } from '../claims/claim';
import type { Call, CallLabel } from '../model/call';
import { isSameRequest } from '../model/sameAsker';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { keyedOf } from './toolHistory';

/** What keeps a key: a call that has started, or one that is with a person or was rejected by one. */
export type Occupant = { kind: 'claim'; claim: Claim } | { kind: 'approval'; approval: Approval };

export function callOf(occupant: Occupant): CallLabel {
	return occupant.kind === 'claim' ? occupant.claim.call : occupant.approval.call;
}

export function keyOfOccupant(occupant: Occupant): string {
	return occupant.kind === 'claim' ? occupant.claim.key : occupant.approval.call.key!.id;
}

/** It is unknown, waits for a person or was rejected. */
export function isUnsettled(occupant: Occupant): boolean {
	return occupant.kind === 'approval' || occupant.claim.state === 'unknown';
}

/** Whether the call is equal to the occupant's, as that was proposed or as an approver changed it. */
export function isEqual(tool: Tool, occupant: Occupant, call: Call): boolean {
	const earlier = callOf(occupant);
	if (earlier.origin && earlier.reads !== call.reads) return false;
	if (occupant.kind === 'approval')
		return occupant.approval.call.proposalHash === call.proposalHash;
	const { claim } = occupant;
	if (claim.proposalHash === call.proposalHash || earlier.inputHash === call.inputHash) return true;
	// The tool may have been given a normalizer since.
	return keyedOf(tool, claim, call).proposalHash === call.proposalHash;
}

/** Whether a person's decision, or the wait for one, still has a bearing on this call. */
function bearsOn(tool: Tool, approval: Approval, call: Call, now: number): boolean {
	const { state, delivery, outcome, keepUntil, expiresAt } = approval;
	const sameRequest = isSameRequest(approval.call, call);
	if (state === 'rejected' || state === 'revoked') {
		// Users may change their own minds.
		if (delivery === 'inChat' && state === 'rejected') return false;
		return now < (sameRequest || call.key?.named ? keepUntil : expiresAt);
	}
	// The service turned the approved call down. Its cause may be gone by the next request.
	if (outcome?.refusal?.code !== 'tool_refused') return true;
	return sameRequest && isEqual(tool, { kind: 'approval', approval }, call);
}

/** The claim or else the approval that a key, or another name, leads to. */
export async function occupantAt(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	name: string,
): Promise<Occupant | undefined> {
	const claim = tool.once.claims ? await standingAt(txn, name) : undefined;
	return claim ? { kind: 'claim', claim } : await approvalAt(txn, tool, call, name);
}

export async function approvalAt(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	name: string,
): Promise<Occupant | undefined> {
	const approval = await openRequestAt(txn, name, call.testRun);
	return approval && bearsOn(tool, approval, call, txn.tx.now)
		? { kind: 'approval', approval }
		: undefined;
}

/** The unknown claim, or else the approval, that a name leads to. */
export async function unsettledAt(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	name: string,
): Promise<Occupant | undefined> {
	const occupant = await occupantAt(txn, tool, call, name);
	if (!occupant || isUnsettled(occupant)) return occupant;
	return await approvalAt(txn, tool, call, name);
}

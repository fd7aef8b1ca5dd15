import { randomUUID } from 'node:crypto';
import { markUsed, readApproval } from '../approval/approval';
import { uncovered } from '../approval/uncovered';
import type { Call, Passed } from '../call/types';
import type { Permit } from '../gates/authorize';
import { labelOf, type Turn } from '../gates/turn';
import { fingerprint } from '../json';
import { evaluatePolicy } from '../policy/evaluatePolicy';
import type { Tool } from '../registry/types';
import { moveClaim, readClaim, saveClaim, type Claim } from './claim';
import { spendLimits } from './limits';
import { noteRun, resourceOf } from './overlap';

/** How long a success is remembered when a redelivery cannot be told from an honest repeat. */
const SHORT_MEMORY_MS = 600_000;

/**
 * The key itself, so that a service which honours keys is a second line of defence. But such a
 * service would swallow a call that we know to be a new one, so that gets a key of its own.
 */
function downstreamKey(call: Call, earlier: Claim | undefined, owner: string): string {
	const { id, lasting } = call.key!;
	if (earlier?.state === 'released' && earlier.call.inputHash === call.inputHash) {
		return earlier.idempotencyKey;
	}
	return lasting && !earlier ? id : fingerprint([id, owner]);
}

async function hand(
	turn: Turn,
	tool: Tool,
	call: Call,
	run: { owner: string; idempotencyKey: string },
	reasons: string[],
): Promise<Passed> {
	const resource = resourceOf(tool, await turn.situation(call));
	const claimed: Call = { ...call, stage: 'claimed', run: { ...run, resource } };
	await noteRun(turn.tx, claimed, turn.tx.now + tool.once.leaseMs);
	turn.record(claimed, tool, {
		event: 'execute',
		outcome: 'run',
		authz_decision: 'allow',
		authz_reasons: reasons,
		details: tool.once.claims ? { key: call.key!.id, idempotencyKey: run.idempotencyKey } : {},
	});
	return { status: 'passed', call: claimed };
}

/** Spends the limits, uses the approval up and claims the key, all in the turn's transaction. */
export async function startRun(
	turn: Turn,
	tool: Tool,
	call: Call,
	permit: Permit,
): Promise<Passed> {
	const { tx, guard } = turn;
	const { id: key, lasting } = call.key!;
	const { approvalId } = call;
	const owner = randomUUID();
	const spends = await spendLimits(tx, permit.charges, call.testRun, owner);
	if (approvalId) await markUsed(turn, approvalId, true);

	let idempotencyKey = fingerprint([key, owner]);
	if (tool.once.claims) {
		idempotencyKey = downstreamKey(call, await readClaim(turn, key), owner);
		const { id, caller, reply, inputHash, testRun } = call;
		saveClaim(turn, {
			key,
			state: 'running',
			call: { id, tool: call.tool, caller, reply, inputHash, testRun },
			tool: labelOf(tool),
			arguments: call.arguments,
			redact: tool.redact,
			registryHash: call.registry.hash,
			proposalHash: call.proposalHash,
			idempotencyKey,
			owners: [owner],
			workflowId: guard.workflowId,
			executionId: guard.executionId,
			startedAt: tx.now,
			leaseUntil: tx.now + tool.once.leaseMs,
			keepMs: lasting ? tool.once.keepMs : Math.min(tool.once.keepMs, SHORT_MEMORY_MS),
			rerun: false,
			spends,
			approvalId,
		});
	}
	const reasons = [...(approvalId ? [`approval: ${approvalId}`] : []), ...permit.observed];
	return await hand(turn, tool, call, { owner, idempotencyKey }, reasons);
}

/**
 * Sends an unknown call again, exactly as before, while the service still honours its key. The first
 * run may have done nothing, so the rules must hold as they would for a new call.
 */
export async function rerunUnknown(
	turn: Turn,
	tool: Tool,
	delivered: Call,
	claim: Claim,
): Promise<Passed | undefined> {
	const { now } = turn.tx;
	const { honouredMs = 0, leaseMs } = tool.once;
	const same = claim.key === delivered.key?.id && claim.proposalHash === delivered.proposalHash;
	if (claim.state !== 'unknown' || !same || now >= claim.startedAt + honouredMs) return undefined;

	const call = { ...delivered, arguments: claim.arguments, inputHash: claim.call.inputHash };
	const verdict = evaluatePolicy(tool, await turn.situation(call));
	if (verdict.decision === 'deny') return undefined;
	if (verdict.decision === 'ask') {
		const approval = claim.approvalId ? await readApproval(turn, claim.approvalId) : undefined;
		if (!approval || now >= approval.expiresAt || uncovered(approval, tool, call, verdict, now)) {
			return undefined;
		}
	}

	const owner = randomUUID();
	const { workflowId, executionId } = turn.guard;
	const owners = [...claim.owners, owner].slice(-16);
	const again = {
		...claim,
		owners,
		workflowId,
		executionId,
		leaseUntil: now + leaseMs,
		rerun: true,
	};
	await moveClaim(turn, again, 'running');
	const run = { owner, idempotencyKey: claim.idempotencyKey };
	return await hand(turn, tool, call, run, ['rerun: the service honours the key']);
}

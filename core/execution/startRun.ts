import { randomUUID } from 'node:crypto';
import { markUsed } from '../approval/approval';
import type { Call, Passed } from '../call/types';
import type { Permit } from '../gates/authorize';
import { labelOf, type Turn } from '../gates/turn';
import { fingerprint } from '../json';
import type { Tool } from '../registry/types';
import { readClaim, saveClaim, type Claim } from './claim';
import { spendLimits } from './limits';
import { noteRun, resourceOf } from './overlap';

/** How long a service is taken to remember a key when the registry does not say. */
const USUALLY_HONOURED_MS = 86_400_000;
const OWNERS_KEPT = 16;

export function withOwner({ owners }: Claim, owner: string): string[] {
	return [...owners, owner].slice(-OWNERS_KEPT);
}

/** What the service is sent, and who may report on it. The same call after a release keeps both. */
function downstream(
	{ tx }: Turn,
	{ once }: Tool,
	call: Call,
	earlier: Claim | undefined,
	owner: string,
): Pick<Claim, 'idempotencyKey' | 'keyIssuedAt' | 'owners'> {
	if (earlier?.state === 'released' && earlier.call.inputHash === call.inputHash) {
		const { idempotencyKey, keyIssuedAt } = earlier;
		return { idempotencyKey, keyIssuedAt, owners: withOwner(earlier, owner) };
	}
	// With the key itself, a service that honours keys is a second line of defence. But it would
	// swallow a new call under a key that it remembers and we have freed, or have forgotten first.
	const { id, lasting } = call.key!;
	const unseen = lasting && !earlier && once.keepMs >= (once.honouredMs ?? USUALLY_HONOURED_MS);
	const idempotencyKey = unseen ? id : fingerprint([id, owner]);
	return { idempotencyKey, keyIssuedAt: tx.now, owners: [owner] };
}

/** Audits the run, and gives the call that may now have its effect. */
export async function handOver(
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

	const sent = tool.once.claims && downstream(turn, tool, call, await readClaim(turn, key), owner);
	const idempotencyKey = sent ? sent.idempotencyKey : fingerprint([key, owner]);
	if (sent) {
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
			...sent,
			workflowId: guard.workflowId,
			executionId: guard.executionId,
			startedAt: tx.now,
			leaseUntil: tx.now + tool.once.leaseMs,
			keepMs: tool.once.keepMs,
			lasting,
			rerun: false,
			spends,
			approvalId,
		});
	}
	const reasons = [...(approvalId ? [`approval: ${approvalId}`] : []), ...permit.observed];
	return await handOver(turn, tool, call, { owner, idempotencyKey }, reasons);
}

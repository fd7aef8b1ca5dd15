import { randomUUID } from 'node:crypto';
import { markUsed } from '../approvals/approval';
import { fingerprint, type JsonObject } from '../base/json';
import type { Charge, Permit } from '../checks/check';
import { releasedInFormat1 } from '../identity/olderFormats';
import { rememberRun } from '../identity/remember';
import type { Call, Passed } from '../model/call';
import type { Spend, Transaction } from '../model/store';
import type { Tool } from '../registry/types';
import { labelOf, type DecisionTransaction } from '../state/decisionTransaction';
import { amendCase } from '../state/recordedCase';
import { readClaim, saveAliases, saveClaim, type Claim } from '../claims/claim';
import { spendLimits } from '../limits/tallies';
import { noteRun, resourceOf } from '../claims/overlap';

/** How long a service is taken to remember a key when the registry does not say. */
const USUALLY_HONOURED_MS = 86_400_000;
const OWNERS_KEPT = 16;

export function withOwner({ owners }: Claim, owner: string): string[] {
	return [...owners, owner].slice(-OWNERS_KEPT);
}

/** What the service is sent, and who may report on it. The same call after a passing failure keeps both. */
function downstream(
	{ tx }: DecisionTransaction,
	{ once }: Tool,
	call: Call,
	earlier: Claim | undefined,
	owner: string,
): Pick<Claim, 'idempotencyKey' | 'keyIssuedAt' | 'owners'> {
	if (earlier?.state === 'released' && earlier.call.inputHash === call.inputHash) {
		const { idempotencyKey, keyIssuedAt, turnedDown } = earlier;
		if (!turnedDown) return { idempotencyKey, keyIssuedAt, owners: withOwner(earlier, owner) };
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
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	run: NonNullable<Call['run']>,
	reasons: string[],
	more: JsonObject = {},
): Promise<Passed> {
	const resource = resourceOf(tool, await txn.ruleInput(call));
	const claimed: Call = { ...call, stage: 'claimed', run: { ...run, resource } };
	await noteRun(txn.tx, claimed, txn.tx.now + tool.once.leaseMs);
	await amendCase(txn.tx, call, () => ({ ran: true }));
	txn.record(claimed, tool, {
		event: 'execute',
		outcome: 'run',
		authz_decision: call.wouldHave ? 'skipped' : 'allow',
		authz_reasons: reasons,
		details: {
			...(tool.once.claims && { key: call.key!.id, idempotencyKey: run.idempotencyKey }),
			...more,
		},
	});
	return { status: 'passed', call: claimed };
}

/** The record to claim, and what it held. */
async function recordFor(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	owner: string,
): Promise<{ id: string; earlier?: Claim }> {
	const { id } = call.key!;
	const own = await readClaim(txn, id);
	// A watched call runs beside the twin that would have stopped it.
	if (call.wouldHave && own && own.state !== 'released') return { id: fingerprint([id, owner]) };
	const older = own ? undefined : await releasedInFormat1(txn, tool, call);
	return older ? { id: older, earlier: await readClaim(txn, older) } : { id, earlier: own };
}

async function takeClaim(
	txn: DecisionTransaction,
	tool: Tool,
	given: Call,
	{ owner, spends, services }: { owner: string; spends: Spend[]; services: string[] },
): Promise<Call> {
	const { tx, guard } = txn;
	const { once } = tool;
	const { id: key, earlier } = await recordFor(txn, tool, given, owner);
	const keyed = { ...given, key: { ...given.key!, id: key } };
	const sent = downstream(txn, tool, keyed, earlier, owner);
	const { id, ref, toolId, caller, reply, inputHash, testRun, policy, environment } = given;
	const { request, origin, reads } = given;
	const keyFacts = Object.entries(given.facts).filter(([name]) => once.keyFacts.includes(name));
	const claim: Claim = {
		key,
		state: 'running',
		call: {
			...{ id, ref, tool: tool.name, toolId, caller, reply, inputHash },
			...{ testRun, policy, environment, request, origin, reads },
		},
		tool: labelOf(tool),
		arguments: given.arguments,
		redact: tool.redact,
		registryHash: given.registry.hash,
		proposalHash: given.proposalHash,
		...sent,
		workflowId: guard.workflowId,
		executionId: guard.executionId,
		startedAt: tx.now,
		leaseUntil: tx.now + once.leaseMs,
		keepMs: once.keepMs,
		lapsesIfUnknown: once.unmarked || undefined,
		rerun: false,
		spends,
		approvalId: given.approvalId,
		...(await rememberRun(txn, tool, keyed, services)),
		facts: keyFacts.length > 0 ? Object.fromEntries(keyFacts) : undefined,
	};
	// A watched twin must not take the place of the call that stands.
	if (key !== given.key!.id && !given.wouldHave) claim.aliases!.push(given.key!.id);
	saveClaim(txn, claim);
	saveAliases(txn, claim);
	return { ...keyed, run: { owner, idempotencyKey: sent.idempotencyKey } };
}

const NEARLY_FULL = 0.8;

async function nearlyFullLimits(
	tx: Transaction,
	charges: Charge[],
	spends: Spend[],
): Promise<JsonObject[]> {
	const found: JsonObject[] = [];
	for (const [i, { limit, max }] of charges.entries()) {
		const { counter, expiresAt = null } = spends[i];
		const used = await tx.used(counter);
		if (Number(used) >= NEARLY_FULL * Number(max))
			found.push({ limit, used, max, counter, expiresAt });
	}
	return found;
}

/** Spends the limits, uses the approval up and claims the key, all in one transaction. */
export async function startRun(
	txn: DecisionTransaction,
	tool: Tool,
	given: Call,
	permit: Permit,
	services: string[],
): Promise<Passed> {
	const { approvalId } = given;
	const owner = randomUUID();
	const spends = await spendLimits(txn.tx, given, permit.charges, owner);
	if (approvalId) await markUsed(txn, approvalId, true);
	const call = tool.once.claims
		? await takeClaim(txn, tool, given, { owner, spends, services })
		: given;
	const run = call.run ?? { owner, idempotencyKey: fingerprint([call.key!.id, owner]), spends };
	const reasons = [...(approvalId ? [`approval: ${approvalId}`] : []), ...permit.observed];
	const nearlyFull = await nearlyFullLimits(txn.tx, permit.charges, spends);
	return await handOver(txn, tool, call, run, reasons, nearlyFull.length > 0 ? { nearlyFull } : {});
}

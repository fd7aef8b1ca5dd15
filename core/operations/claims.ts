import { redact, redactText } from '../text/redact';
import { moveClaim, readClaim, type Claim } from '../claims/claim';
import { decideEach, inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { fingerprint, type Json, type JsonObject } from '../base/json';
import type { Store } from '../model/store';
import { checkSettledResult } from './checkSettledResult';
import { listAll } from '../state/listAll';
import { checkLength } from './operatorRow';
import { stateInWords } from './stateInWords';

export interface Settlement {
	key: string;
	/** Whether the effect happened. */
	outcome: 'succeeded' | 'released';
	/** What repeats are given from now on, if it succeeded. */
	result: Json;
	by: string;
	reason: string;
	/** How long after the lease a request may still be on its way to the service. */
	graceMs: number;
}

const iso = (time: number): string => new Date(time).toISOString();

export function describeClaim(claim: Claim): JsonObject {
	const { key, idempotencyKey, state, call, workflowId, executionId } = claim;
	const { user, tenant, traceId } = call.caller;
	return {
		key,
		idempotencyKey,
		state,
		tool: call.tool,
		args: redact(claim.arguments, claim.redact),
		user,
		tenant,
		traceId,
		workflowId,
		executionId,
		environment: call.environment ?? '',
		testRun: call.testRun === true,
		startedAt: iso(claim.startedAt),
		leaseUntil: iso(claim.leaseUntil),
	};
}

function obstacle(claim: Claim, { outcome, graceMs }: Settlement, now: number): string | undefined {
	if (claim.state !== 'unknown')
		return `Only an unknown call can be resolved. This one is ${stateInWords(claim.state)}.`;
	const safeAt = claim.leaseUntil + graceMs;
	if (outcome === 'succeeded' || now >= safeAt) return undefined;
	return `The call may still reach the service. It can be resolved as having had no effect from ${iso(safeAt)}.`;
}

export interface ClaimFilter {
	tools?: string[];
	tenant?: string;
	workflowId?: string;
}

export async function* findClaims(
	store: Store,
	state: string,
	{ tools, tenant, workflowId }: ClaimFilter,
): AsyncGenerator<Claim> {
	for await (const claim of listAll(store, { kind: 'claim', state })) {
		if (tools && !tools.includes(claim.call.tool)) continue;
		if (tenant !== undefined && tenant !== claim.call.caller.tenant) continue;
		if (workflowId === undefined || workflowId === claim.workflowId) yield claim;
	}
}

/** Says what became of an unknown claim. A claim that cannot be settled is reported, not thrown. */
export async function settleClaim(
	guard: GuardContext,
	settlement: Settlement,
): Promise<JsonObject> {
	const { key, outcome, by, reason } = settlement;
	checkLength(by, reason);
	const given = outcome === 'succeeded' ? settlement.result : null;
	const { result, problem: badResult } = await checkSettledResult(guard.store, key, given);
	return await inTransaction(guard, async (txn): Promise<JsonObject> => {
		const claim = await readClaim(txn, key);
		if (!claim) return { key, settled: false, problem: 'There is no call with this key.' };
		const problem = obstacle(claim, settlement, txn.tx.now) ?? badResult;
		if (problem) return { ...describeClaim(claim), settled: false, problem };

		await moveClaim(
			txn,
			claim,
			outcome === 'succeeded' ? { state: outcome, result } : { state: outcome },
		);
		const details = { key, by, reason: redactText(reason) };
		txn.record(claim.call, claim.tool, {
			event: 'settle',
			outcome,
			output_hash: result === null ? '' : txn.contentHash(fingerprint(result)),
			details,
		});
		return { ...describeClaim(claim), settled: true };
	});
}

/** Frees what test runs have claimed, so that the same calls can be tested again. */
export async function resetTestRuns(
	guard: GuardContext,
	filter: ClaimFilter,
	{ by, reason }: Pick<Settlement, 'by' | 'reason'>,
): Promise<JsonObject[]> {
	const keys: string[] = [];
	for (const state of ['succeeded', 'unverified', 'unknown']) {
		for await (const { key, call } of findClaims(guard.store, state, filter)) {
			if (call.testRun) keys.push(key);
		}
	}
	const reset = await decideEach(guard, keys, async (txn, key) => {
		const claim = await readClaim(txn, key);
		if (!claim?.call.testRun || claim.state === 'running') return [];
		// The approval stays used, and the service is sent a new key: it may remember this one.
		const freed = { ...claim, approvalId: undefined, owners: [] };
		await moveClaim(txn, freed, { state: 'released', turnedDown: true });
		const details = { key, by, reason: redactText(reason) };
		txn.record(claim.call, claim.tool, { event: 'settle', outcome: 'reset', details });
		return describeClaim(freed);
	});
	return reset.flat();
}

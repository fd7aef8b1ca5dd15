import { markUsed } from '../approvals/approval';
import type { Json, JsonObject } from '../base/json';
import type { CallLabel } from '../model/call';
import type { Refusal } from '../model/refusal';
import type { Spend } from '../model/store';
import type { Learned } from '../session/types';
import type { DecisionTransaction, ToolLabel } from '../state/decisionTransaction';

/** A claim's state, with what only that state has. */
export type ClaimStatus =
	| { state: 'running' }
	| {
			state: 'released';
			/** The service turned it down, and may replay that answer to `idempotencyKey`. */
			turnedDown?: boolean;
	  }
	| {
			state: 'succeeded';
			result?: Json;
			/** What a repeat is told of how `result` differs from what the tool gave. */
			notice?: string;
			/** What a session learns from a large result, so that a repeat need not read it again. */
			learned?: Learned;
	  }
	| { state: 'unverified'; refusal: Refusal; safeOutput?: Json }
	| { state: 'unknown' };

export type ClaimState = ClaimStatus['state'];

/** The stored right to cause one effect. */
export type Claim = ClaimRecord & ClaimStatus;

declare module '../model/store' {
	interface Records {
		claim: Claim;
		claimAlias: { key: string };
	}
}

interface ClaimRecord {
	key: string;
	call: CallLabel & { inputHash: string };
	tool: ToolLabel;
	/** As they ran, which an approver may have changed. */
	arguments: JsonObject;
	redact: string[];
	registryHash: string;
	proposalHash: string;
	idempotencyKey: string;
	/** When the service may first have seen `idempotencyKey`, and so when its memory of it starts. */
	keyIssuedAt: number;
	/** Each run's token, the current one last. */
	owners: string[];
	workflowId: string;
	executionId: string;
	startedAt: number;
	leaseUntil: number;
	closedAt?: number;
	keepMs: number;
	/** An earlier run may have had its effect, so a failure of this one proves nothing. */
	rerun: boolean;
	/** Nobody knew its outcome for a time, so whoever asked may well ask again, and much later. */
	wasUnknown?: boolean;
	/** Its tool is not marked to run once, so nobody has to resolve it. */
	lapsesIfUnknown?: boolean;
	/** Its arguments and result are gone, so it cannot be sent again. */
	erased?: boolean;
	/** Other names that find it. */
	aliases?: string[];
	/** Names that begin to find it when it becomes unknown. */
	aliasesIfUnknown?: string[];
	/** The facts that its key read. */
	facts?: JsonObject;
	spends: Spend[];
	approvalId?: string;
}

/** Never, for a claim that is running or has yet to be resolved. */
function forgottenAt(claim: Claim): number {
	const { state, closedAt = Infinity, leaseUntil, keepMs, lapsesIfUnknown } = claim;
	return (state === 'unknown' && lapsesIfUnknown ? leaseUntil : closedAt) + keepMs;
}

/** Lets a claim's aliases find it for as long as it can be remembered. */
export function saveAliases({ tx }: DecisionTransaction, claim: Claim): void {
	const { key, state, leaseUntil, keepMs, aliases = [], aliasesIfUnknown = [] } = claim;
	const isUnknown = state === 'unknown';
	const until = Math.max(leaseUntil, tx.now) + keepMs;
	const pruneAt = isUnknown && !claim.lapsesIfUnknown ? undefined : until;
	for (const name of aliases) tx.put('claimAlias', name, { key }, { pruneAt });
	for (const name of isUnknown ? aliasesIfUnknown : [])
		tx.put('claimAlias', name, { key }, { pruneAt });
}

/** Ends the aliases that were kept for as long as the claim was unknown, unless they have moved on. */
async function settleAliases({ tx }: DecisionTransaction, claim: Claim): Promise<void> {
	const { key, keepMs, aliases = [], aliasesIfUnknown = [] } = claim;
	for (const name of [...aliases, ...aliasesIfUnknown]) {
		if ((await tx.get('claimAlias', name))?.key !== key) continue;
		if (aliases.includes(name)) tx.put('claimAlias', name, { key }, { pruneAt: tx.now + keepMs });
		else tx.remove('claimAlias', name);
	}
}

export function saveClaim({ tx }: DecisionTransaction, claim: Claim): void {
	const { state, leaseUntil } = claim;
	tx.put('claim', claim.key, claim, {
		state,
		owner: claim.executionId,
		dueAt: state === 'running' ? leaseUntil : undefined,
		pruneAt: forgottenAt(claim),
	});
}

const STATE_FIELDS = ['turnedDown', 'result', 'notice', 'learned', 'refusal', 'safeOutput'];

/** Changes a claim's state in place. Its limits and approval count exactly while it is not released. */
export async function moveClaim(
	txn: DecisionTransaction,
	claim: Claim,
	status: ClaimStatus,
): Promise<void> {
	const [from, to] = [claim.state, status.state];
	const releasing = to === 'released';
	if (releasing !== (from === 'released')) {
		for (const spend of claim.spends) {
			await (releasing ? txn.tx.giveBack(spend.counter, spend.ref) : txn.tx.spend(spend));
		}
		if (claim.approvalId) await markUsed(txn, claim.approvalId, !releasing);
	}
	for (const field of STATE_FIELDS) Reflect.deleteProperty(claim, field);
	Object.assign(claim, status);
	if (to === 'unknown') claim.wasUnknown = true;
	claim.closedAt = to === 'running' || to === 'unknown' ? undefined : txn.tx.now;
	saveClaim(txn, claim);
	if (to === 'unknown') saveAliases(txn, claim);
	else if (from === 'unknown') await settleAliases(txn, claim);
}

export async function markUnknown(
	txn: DecisionTransaction,
	claim: Claim,
	why: string,
): Promise<void> {
	await moveClaim(txn, claim, { state: 'unknown' });
	txn.record(claim.call, claim.tool, {
		event: 'execute',
		outcome: 'unknown',
		workflow_id: claim.workflowId,
		execution_id: claim.executionId,
		details: { key: claim.key, why },
	});
}

/** A claim as it stands now: one whose lease has run out is unknown. */
export async function readClaim(txn: DecisionTransaction, key: string): Promise<Claim | undefined> {
	const claim = await txn.tx.get('claim', key);
	if (claim?.state === 'running' && claim.leaseUntil <= txn.tx.now) {
		await markUnknown(txn, claim, 'It did not finish in time');
	}
	return claim;
}

/** The claim of this key or alias, if it keeps a call from running afresh. */
export async function standingAt(
	txn: DecisionTransaction,
	name: string,
): Promise<Claim | undefined> {
	const stands = (claim?: Claim): claim is Claim =>
		claim !== undefined && claim.state !== 'released' && txn.tx.now < forgottenAt(claim);
	const own = await readClaim(txn, name);
	if (stands(own)) return own;
	const alias = await txn.tx.get('claimAlias', name);
	const other = alias && (await readClaim(txn, alias.key));
	return stands(other) ? other : undefined;
}

export async function firstStanding(
	txn: DecisionTransaction,
	names: string[],
	counts: (claim: Claim) => boolean = () => true,
): Promise<Claim | undefined> {
	for (const name of names) {
		const claim = await standingAt(txn, name);
		if (claim && counts(claim)) return claim;
	}
	return undefined;
}

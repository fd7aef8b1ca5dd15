import { markUsed } from '../approvals/approval';
import type { Json, JsonObject } from '../base/json';
import type { CallLabel } from '../model/call';
import type { Refusal } from '../model/refusal';
import type { Spend } from '../model/store';
import type { Provenance } from '../session/types';
import type { DecisionTransaction, ToolLabel } from '../state/decisionTransaction';

export type ClaimState = 'running' | 'released' | 'succeeded' | 'unverified' | 'unknown';

/** The stored right to cause one effect. Fields are only ever added. */
export interface Claim {
	key: string;
	state: ClaimState;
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
	/** False when nothing tells a redelivery from an honest repeat. */
	lasting: boolean;
	/** An earlier run may have had its effect, so a failure of this one proves nothing. */
	rerun: boolean;
	/** Nobody knew its outcome for a time, so whoever asked may well ask again, and much later. */
	wasUnknown?: boolean;
	/** The service turned it down, and may replay that answer to `idempotencyKey`. */
	turnedDown?: boolean;
	/** Its tool is not marked to run once. It holds back only a repeat that is made blindly. */
	unmarked?: boolean;
	/** Its arguments and result are gone, so it cannot be sent again. */
	erased?: boolean;
	/** Other names that find it. */
	aliases?: string[];
	/** The facts that its key read. */
	facts?: JsonObject;
	/** The node or credential that held its registry. */
	source?: string;
	spends: Spend[];
	approvalId?: string;
	result?: Json;
	/** What a session learns from a large result, so that a repeat need not read it again. */
	learned?: Provenance;
	/** What a repeat is told of how `result` differs from what the tool gave. */
	notice?: string;
	/** Why it is unverified. */
	refusal?: Refusal;
	safeOutput?: Json;
}

/** How long a success is remembered when a redelivery cannot be told from an honest repeat. */
export const SHORT_MEMORY_MS = 600_000;

/** Never, for a claim that is running or, unless its tool is unmarked, unknown. */
function forgottenAt(claim: Claim): number {
	const { state, closedAt = Infinity, keepMs, lasting, wasUnknown, unmarked } = claim;
	if (unmarked && state === 'unknown') return claim.leaseUntil + keepMs;
	const brief = unmarked || (!lasting && !wasUnknown && state !== 'unverified');
	return closedAt + (brief ? Math.min(keepMs, SHORT_MEMORY_MS) : keepMs);
}

/** Lets `names` find the claim for as long as it can be remembered. */
export function saveAliases(
	{ tx }: DecisionTransaction,
	claim: Claim,
	names = claim.aliases ?? [],
): void {
	const { key, state, leaseUntil, keepMs } = claim;
	const pruneAt = state === 'unknown' ? undefined : Math.max(leaseUntil, tx.now) + keepMs;
	for (const name of names) tx.put('claimAlias', name, { key }, { pruneAt });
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

/** Changes a claim's state. Its limits and its approval count exactly while it is not released. */
export async function moveClaim(
	txn: DecisionTransaction,
	claim: Claim,
	state: ClaimState,
): Promise<void> {
	const releasing = state === 'released';
	if (releasing !== (claim.state === 'released')) {
		for (const spend of claim.spends) {
			await (releasing ? txn.tx.giveBack(spend.counter, spend.ref) : txn.tx.spend(spend));
		}
		if (claim.approvalId) await markUsed(txn, claim.approvalId, !releasing);
	}
	const doubtChanges = (state === 'unknown') !== (claim.state === 'unknown');
	claim.state = state;
	if (state === 'unknown') claim.wasUnknown = true;
	claim.closedAt = state === 'running' || state === 'unknown' ? undefined : txn.tx.now;
	saveClaim(txn, claim);
	if (doubtChanges) saveAliases(txn, claim);
}

export async function markUnknown(
	txn: DecisionTransaction,
	claim: Claim,
	why: string,
): Promise<void> {
	await moveClaim(txn, claim, 'unknown');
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
	const claim = await txn.tx.get<Claim>('claim', key);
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
	const alias = await txn.tx.get<{ key: string }>('claimAlias', name);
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

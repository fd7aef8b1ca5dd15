import { markUsed } from '../approval/approval';
import type { Call, CallLabel } from '../call/types';
import type { ToolLabel, Turn } from '../gates/turn';
import type { Json, JsonObject } from '../json';
import type { Refusal } from '../refusal';
import type { Spend } from '../store';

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
	spends: Spend[];
	approvalId?: string;
	result?: Json;
	/** Why it is unverified. */
	refusal?: Refusal;
	safeOutput?: Json;
}

/** How long a success is remembered when a redelivery cannot be told from an honest repeat. */
const SHORT_MEMORY_MS = 600_000;

/** Never, for a claim that is running or unknown. */
function forgottenAt({ state, closedAt = Infinity, keepMs, lasting }: Claim): number {
	const brief = !lasting && state !== 'unverified';
	return closedAt + (brief ? Math.min(keepMs, SHORT_MEMORY_MS) : keepMs);
}

export function saveClaim({ tx }: Turn, claim: Claim): void {
	const { state, leaseUntil } = claim;
	tx.put('claim', claim.key, claim, {
		state,
		owner: claim.executionId,
		dueAt: state === 'running' ? leaseUntil : undefined,
		pruneAt: forgottenAt(claim),
	});
}

/** Changes a claim's state. Its limits and its approval count exactly while it is not released. */
export async function moveClaim(turn: Turn, claim: Claim, state: ClaimState): Promise<void> {
	const releasing = state === 'released';
	if (releasing !== (claim.state === 'released')) {
		for (const spend of claim.spends) {
			await (releasing ? turn.tx.giveBack(spend.counter, spend.ref) : turn.tx.spend(spend));
		}
		if (claim.approvalId) await markUsed(turn, claim.approvalId, !releasing);
	}
	claim.state = state;
	claim.closedAt = state === 'running' || state === 'unknown' ? undefined : turn.tx.now;
	saveClaim(turn, claim);
}

export async function markUnknown(turn: Turn, claim: Claim, why: string): Promise<void> {
	await moveClaim(turn, claim, 'unknown');
	turn.record(claim.call, claim.tool, {
		event: 'execute',
		outcome: 'unknown',
		workflow_id: claim.workflowId,
		execution_id: claim.executionId,
		details: { key: claim.key, why },
	});
}

/** A claim as it stands now: one whose lease has run out is unknown. */
export async function readClaim(turn: Turn, key: string): Promise<Claim | undefined> {
	const claim = await turn.tx.get<Claim>('claim', key);
	if (claim?.state === 'running' && claim.leaseUntil <= turn.tx.now) {
		await markUnknown(turn, claim, 'The lease ran out');
	}
	return claim;
}

/** The claim that keeps this call from running afresh. A test run honours production's too. */
export async function standingClaim(turn: Turn, { key }: Call): Promise<Claim | undefined> {
	for (const id of [key?.productionId, key?.id]) {
		const claim = id === undefined ? undefined : await readClaim(turn, id);
		if (claim && claim.state !== 'released' && turn.tx.now < forgottenAt(claim)) return claim;
	}
	return undefined;
}

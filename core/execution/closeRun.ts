import type { Call } from '../call/types';
import type { Turn } from '../gates/turn';
import { moveClaim, readClaim, type Claim, type ClaimState } from './claim';
import { noteRun } from './overlap';

export type Ending = Pick<Claim, 'result' | 'refusal' | 'safeOutput'> & {
	state: Exclude<ClaimState, 'running'>;
};

function nextState(claim: Claim, owner: string, { state }: Ending): ClaimState {
	if (claim.state === 'succeeded' || claim.state === 'unverified') return claim.state;
	// Proof of the effect counts whenever it comes, even after a release.
	if (state === 'succeeded' || state === 'unverified') return state;
	if (claim.owners.at(-1) !== owner) return claim.state;
	if (state === 'unknown' || claim.state === 'unknown') return 'unknown';
	return claim.state === 'running' && claim.rerun ? 'unknown' : 'released';
}

/** Records how a run ended. Gives the state that the key is left in, and whether this changed it. */
export async function closeRun(
	turn: Turn,
	call: Call,
	claims: boolean,
	ending: Ending,
): Promise<{ state: ClaimState; changed: boolean }> {
	const { owner } = call.run!;
	await noteRun(turn.tx, call, turn.tx.now);
	if (!claims) return { state: ending.state, changed: true };
	const claim = await readClaim(turn, call.key!.id);
	if (!claim?.owners.includes(owner)) return { state: ending.state, changed: false };

	const state = nextState(claim, owner, ending);
	if (state === claim.state) return { state, changed: false };
	const { result, refusal, safeOutput } = ending;
	await moveClaim(turn, { ...claim, result, refusal, safeOutput }, state);
	return { state, changed: true };
}

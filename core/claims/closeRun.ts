import type { Call } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import {
	markUnknown,
	moveClaim,
	readClaim,
	saveClaim,
	type Claim,
	type ClaimState,
	type ClaimStatus,
} from './claim';
import { noteRun } from './overlap';

export type Ending = Exclude<ClaimStatus, { state: 'running' }>;

const isProof = ({ state }: Ending): boolean => state === 'succeeded' || state === 'unverified';

/** A run that another has replaced may have had its effect, so the key must not be free. */
async function keepKeyTaken(txn: DecisionTransaction, claim: Claim): Promise<void> {
	if (claim.state === 'running') saveClaim(txn, { ...claim, rerun: true });
	if (claim.state === 'released') await markUnknown(txn, claim, 'An earlier run reported late');
}

function nextState(claim: Claim, ending: Ending): ClaimState {
	if (claim.state === 'succeeded' || claim.state === 'unverified') return claim.state;
	if (ending.state !== 'released') return ending.state;
	const mayHaveRun = claim.state === 'unknown' || (claim.state === 'running' && claim.rerun);
	return mayHaveRun ? 'unknown' : 'released';
}

/** Records how a run ended. Gives the state that the key is left in, and whether this changed it. */
export async function closeRun(
	txn: DecisionTransaction,
	call: Call,
	claims: boolean,
	ending: Ending,
): Promise<{ state: ClaimState; changed: boolean }> {
	const { owner, spends = [] } = call.run!;
	// A request with no answer may still arrive, until its lease ends.
	if (ending.state !== 'unknown') await noteRun(txn.tx, call, txn.tx.now);
	if (!claims) {
		const unspent = ending.state === 'released' ? spends : [];
		for (const { counter, ref } of unspent) await txn.tx.giveBack(counter, ref);
		return { state: ending.state, changed: true };
	}
	const claim = await readClaim(txn, call.key!.id);
	if (!claim) return { state: ending.state, changed: false };

	// Proof of the effect counts whenever it comes, even after a release. So does an unknown outcome.
	const mayClose = isProof(ending) ? claim.owners.includes(owner) : claim.owners.at(-1) === owner;
	if (!mayClose) {
		if (ending.state !== 'released') await keepKeyTaken(txn, claim);
		return { state: ending.state === 'released' ? claim.state : ending.state, changed: false };
	}
	const state = nextState(claim, ending);
	if (state === claim.state) return { state, changed: false };
	await moveClaim(txn, claim, state === ending.state ? ending : { state: 'unknown' });
	return { state, changed: true };
}

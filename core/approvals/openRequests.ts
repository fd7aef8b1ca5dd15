import { fingerprint } from '../base/json';
import { decideEach, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { closeApproval, readApproval, type Approval } from './approval';
import { hasWaiter } from './review';

/** A request whose notification has not gone out by then belongs to a run that died. */
const NOTIFY_WITHIN_MS = 300_000;

declare module '../model/store' {
	interface Records {
		openApproval: { approvalId: string };
	}
}

/** Test runs have requests of their own. */
export function requestPointer(name: string, testRun: boolean): string {
	return fingerprint(['key', name, testRun]);
}

export function pointTo({ tx }: DecisionTransaction, approval: Approval, names: string[]): void {
	const { id: approvalId, call, keepUntil: pruneAt } = approval;
	for (const name of names)
		tx.put('openApproval', requestPointer(name, call.testRun), { approvalId }, { pruneAt });
}

/** The request that a name leads to, if it is open, or is a "no" that nobody has lifted. */
export async function openRequestAt(
	txn: DecisionTransaction,
	name: string,
	testRun: boolean,
): Promise<Approval | undefined> {
	const pointer = await txn.tx.get('openApproval', requestPointer(name, testRun));
	const approval = pointer && (await readApproval(txn, pointer.approvalId));
	if (!approval) return undefined;
	const { state, delivery, requestedAt, reopened } = approval;
	if (
		state === 'pending' &&
		delivery === 'sending' &&
		txn.tx.now - requestedAt > NOTIFY_WITHIN_MS
	) {
		await closeApproval(txn, approval, 'void', 'Nobody was notified');
		return undefined;
	}
	if (state === 'pending' || state === 'approved') return approval;
	return (state === 'rejected' || state === 'revoked') && !reopened ? approval : undefined;
}

/** Voids those of these requests whose waiting execution is gone. Gives their ids. */
export async function voidStranded(
	guard: GuardContext,
	approvals: Approval[],
): Promise<Set<string>> {
	const ended = new Map<string, boolean>();
	const stranded = new Set<string>();
	for (const { id, state, reviewId } of guard.hasEnded ? approvals : []) {
		const review = state === 'pending' && (await guard.store.read('review', reviewId));
		if (!review || !hasWaiter(review)) continue;
		const { executionId } = review;
		if (!ended.has(executionId)) ended.set(executionId, await guard.hasEnded!(executionId));
		if (ended.get(executionId)) stranded.add(id);
	}
	await decideEach(guard, [...stranded], async (txn, id) => {
		const approval = await readApproval(txn, id);
		if (approval?.state !== 'pending') return;
		await closeApproval(txn, approval, 'void', 'The run that waited for it was stopped');
	});
	return stranded;
}

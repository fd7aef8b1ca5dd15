import { fingerprint } from '../base/json';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { closeApproval, readApproval, type Approval } from './approval';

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

import { requestPointer } from '../approvals/openRequests';
import { fingerprint } from '../base/json';
import { readClaim } from '../claims/claim';
import type { Call } from '../model/call';
import type { Origin } from '../model/origin';
import { isSameRequest } from '../model/sameAsker';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { MATCH_KEPT_MS } from './requestCalls';

// A call that had no effect holds no key. When its request comes again it must still be known, or it
// would be taken for a rewording of the call beside it, and answered as done.

declare module '../model/store' {
	interface Records {
		refusedCall: { origin: Origin };
	}
}

const refusedId = ({ request }: Call, key: string): string => fingerprint([request, key]);

export async function noteRefused({ tx }: DecisionTransaction, call: Call): Promise<void> {
	const { key, caller, origin } = call;
	if (!key || key.named || (!caller.request && !origin.agent)) return;
	const id = refusedId(call, key.id);
	if (!(await tx.get('refusedCall', id)))
		tx.put('refusedCall', id, { origin }, { pruneAt: tx.now + MATCH_KEPT_MS });
}

/** Where this request proposed the call with that free key before: it failed, expired or was refused. */
export async function earlierTry(
	txn: DecisionTransaction,
	call: Call,
	key: string,
): Promise<Origin | undefined> {
	const pointer = await txn.tx.get('openApproval', requestPointer(key, call.testRun));
	const tried = [
		await readClaim(txn, key),
		pointer && (await txn.tx.get('approval', pointer.approvalId)),
	].find((one) => one && isSameRequest(one.call, call));
	return tried?.call.origin ?? (await txn.tx.get('refusedCall', refusedId(call, key)))?.origin;
}

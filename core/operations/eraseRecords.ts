import { closeApproval, isOpen, readApproval, saveApproval } from '../approvals/approval';
import { removeListings } from '../approvals/listings';
import { readClaim, saveClaim } from '../claims/claim';
import type { CallLabel } from '../model/call';
import { erasedId, isErasedId, withoutId } from '../model/erasable';
import type { DecisionTransaction } from '../state/decisionTransaction';

const ERASED = 'The first result has been erased.';

/** With only as much of its caller as knows a repeat of the call. */
function withoutCaller<Label extends CallLabel>(call: Label): Label {
	const { user, session, request } = call.caller;
	if (isErasedId(user)) return call;
	const caller = {
		...call.caller,
		...{ user: erasedId(user), chain: [], otherNames: undefined },
		...{ session: withoutId(session, user), request: withoutId(request, user) },
	};
	return { ...call, caller, request: call.request && withoutId(call.request, user) };
}

export async function eraseClaim(txn: DecisionTransaction, key: string): Promise<void> {
	const claim = await readClaim(txn, key);
	if (!claim) return;
	if (claim.state === 'succeeded')
		Object.assign(claim, { result: null, learned: undefined, notice: ERASED });
	if (claim.state === 'unverified') {
		claim.refusal = { ...claim.refusal, message: ERASED, issues: [] };
		claim.safeOutput = undefined;
	}
	const call = withoutCaller(claim.call);
	saveClaim(txn, { ...claim, call, arguments: {}, facts: undefined, erased: true });
}

export async function eraseApproval(txn: DecisionTransaction, id: string): Promise<void> {
	const approval = await readApproval(txn, id);
	if (!approval) return;
	const wasOpen = isOpen(approval);
	if (wasOpen) await closeApproval(txn, approval, 'void', 'The data of whoever asked was erased');
	const { call, held, proposedArguments, outcome, reopened } = approval;
	const nameless = withoutCaller(call);
	// Saving lists it again, but not for a chat that it no longer names.
	removeListings(txn.tx, approval);
	saveApproval(txn, {
		...approval,
		erased: true,
		call: { ...nameless, arguments: {}, facts: {}, defaults: undefined, trace: undefined },
		summary: call.tool,
		// The guard's own questions quote the call.
		asks: approval.asks.map((ask) =>
			ask.otherwise ? { rule: ask.rule, message: 'Erased.' } : ask,
		),
		votes: approval.votes.map((vote) => ({
			...vote,
			approver: vote.identifiedBy === 'chat' ? nameless.caller.user : vote.approver,
			reason: '',
		})),
		closedBecause: wasOpen ? approval.closedBecause : undefined,
		reopened: reopened && { ...reopened, reason: '' },
		background: undefined,
		outcome: outcome && {
			at: outcome.at,
			refusal: outcome.refusal && { ...outcome.refusal, message: ERASED, issues: [] },
		},
		held: held && { result: null },
		proposedArguments: proposedArguments && {},
		editedPaths: undefined,
	});
}

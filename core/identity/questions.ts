import { fingerprint } from '../base/json';
import type { Ask } from '../checks/check';
import { firstStanding, readClaim, standingAt, type Claim } from '../claims/claim';
import type { Call, CallLabel } from '../model/call';
import { withoutId } from '../model/erasable';
import { isSameAnswer, isSameThread } from '../model/origin';
import { NO_OTHER_WAY, refuse } from '../model/refusal';
import { isSameRequest } from '../model/sameAsker';
import { runsOnce, type Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { isRecent } from './findEarlier';
import { toolIdOf } from './identityOf';
import { keyWrittenAlike, latestEqual, unknownInConversation, unsettledInThread } from './names';
import { callOf, unsettledAt, type Occupant } from './occupant';

// A new call that may well be meant, and may well be a slip. Only a person can say which.

/** The latest write in a conversation. */
export interface LastWrite {
	/** Without its user's ID, as erasing does not look here. */
	request: string;
	tool: string;
	answer: string;
}

declare module '../model/store' {
	interface Records {
		lastWrite: LastWrite;
	}
}

export function lastWriteId({ policy, sessionKey, caller, origin }: Call): string {
	return fingerprint([policy, sessionKey, caller.session || [origin.execution, origin.thread]]);
}

const ASK_THE_USER = 'Ask the user. If they say to go ahead, send it again.';
const runOf = ({ key, startedAt }: Claim): string => `${key} ${startedAt}`;

function whatBecameOf(holder: Occupant): string {
	if (holder.kind === 'claim') return 'may have gone through: no clear answer came';
	const isOpen = ['pending', 'approved'].includes(holder.approval.state);
	return isOpen ? 'is waiting for approval' : 'was turned down';
}

/** So that a call which a model has been told about cannot be split or reworded. */
async function afterUnsettled(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Ask | undefined> {
	const holder = await unsettledAt(txn, tool, call, unsettledInThread(call));
	if (!holder || isSameAnswer(callOf(holder).origin, call.origin)) return undefined;
	// It was proposed beside that one, had no effect, and the model was told to send it again.
	const failed = await readClaim(txn, call.key!.id);
	const isResent = failed?.state === 'released' && failed.proposalHash === call.proposalHash;
	if (isResent && failed.call.origin && isSameAnswer(callOf(holder).origin, failed.call.origin))
		return undefined;
	// An approved call that failed for a passing reason is settled: it had no effect.
	if (holder.kind === 'approval' && holder.approval.outcome) return undefined;
	const message = `An earlier call of this tool in the same request ${whatBecameOf(holder)}.`;
	const said = `${message} So this one was not run. Stop, and tell the user. ${NO_OTHER_WAY}`;
	return {
		rule: 'after-unsettled',
		message,
		otherwise: { refusal: refuse('approval_required', said), until: 'never' },
	};
}

async function afterUnknown(txn: DecisionTransaction, call: Call): Promise<Ask | undefined> {
	const claim = call.caller.session && (await standingAt(txn, unknownInConversation(call)));
	if (!claim || claim.state !== 'unknown' || isSameRequest(claim.call, call)) return undefined;
	if (isSameAnswer(claim.call.origin, call.origin)) return undefined;
	const message =
		'An earlier call of this tool in this conversation may have gone through: no clear answer came.';
	const refusal = refuse(
		'approval_required',
		`${message} So this one was not run. ${ASK_THE_USER}`,
	);
	return {
		rule: 'after-unknown',
		message,
		otherwise: { refusal, until: 'nextRequest', about: runOf(claim) },
	};
}

/** A later message's write may have undone the first call, and so may this tool's own next call. */
async function hasMovedOn({ tx }: DecisionTransaction, first: Claim, call: Call): Promise<boolean> {
	const last = await tx.get('lastWrite', lastWriteId(call));
	if (!last) return false;
	const isIn = ({ request = '', caller }: CallLabel): boolean =>
		last.request === withoutId(request, caller.user);
	if (!isIn(first.call)) return true;
	const isSetBack = last.tool === toolIdOf(call) && last.answer !== first.call.origin?.answer;
	return isSetBack && isIn(call);
}

async function justRan(txn: DecisionTransaction, call: Call): Promise<Ask | undefined> {
	const claim = call.key!.named ? undefined : await standingAt(txn, latestEqual(call));
	if (!claim || !isRecent(claim, txn.tx.now)) return undefined;
	const { caller, origin } = claim.call;
	const isNextMessage =
		caller.session !== '' &&
		caller.session === call.caller.session &&
		!isSameRequest(claim.call, call);
	if (!isNextMessage && !isSameThread(origin, call.origin)) return undefined;
	if (isSameAnswer(origin, call.origin) || (await hasMovedOn(txn, claim, call))) return undefined;
	const message = 'The very same call has just run. This would do it a second time.';
	const said = `The very same call has just run, so it was not run a second time. ${ASK_THE_USER}`;
	return {
		rule: 'just-ran',
		message,
		otherwise: {
			refusal: refuse('repeated_call', said),
			until: 'nextRequest',
			about: runOf(claim),
		},
	};
}

/** Some IDs differ only in letter case, but a model more often writes one ID in two ways. */
async function keyLooksUsed(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Ask | undefined> {
	const claim = await firstStanding(txn, keyWrittenAlike(tool, call));
	if (!claim) return undefined;
	const message =
		'A call has already been made for what looks like the same thing, written with other capitals, spaces or punctuation.';
	const refusal = refuse('repeated_call', `${message} So this one was not run. ${ASK_THE_USER}`);
	return {
		rule: 'key-looks-used',
		message,
		otherwise: { refusal, until: 'nextRequest', about: runOf(claim) },
	};
}

/** What earlier calls give reason to ask a person about a new one. */
export async function questionsFor(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Ask[]> {
	if (tool.class <= 3) return [];
	const asks = [await afterUnsettled(txn, tool, call)];
	if (runsOnce(tool)) asks.push(await afterUnknown(txn, call), await justRan(txn, call));
	asks.push(await keyLooksUsed(txn, tool, call));
	return asks.filter((ask) => ask !== undefined);
}

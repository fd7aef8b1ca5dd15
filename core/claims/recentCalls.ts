import { subjectOf } from '../model/subject';
import type { Call } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { fingerprint } from '../base/json';
import type { Tool } from '../registry/types';
import { firstStanding, standingAt, type Claim } from './claim';

/** One call that ran, of a tool with no key of its own. */
interface Recent {
	key: string;
	proposalHash: string;
	/** The delivery that ran it, and then those that were answered with it. */
	deliveries: string[];
}

/** An exact repeat of an older call is still found by its key. */
const CALLS_KEPT = 32;
const DELIVERIES_KEPT = 8;
/** How many of the latest are read in search of one that is unknown. */
const CALLS_SEARCHED = 8;
/** A second call with the same amount adds to the first. It does not restore a value. */
const ADDS_UP = /amount|^sum$|^total$/i;

function deliveryOf({ workflowId, parentExecutionId, executionId }: GuardContext): string {
	return `${workflowId}/${parentExecutionId ?? executionId}`;
}

/** One person's calls of one tool on one record, within one request if they have one. */
export function recentCallsId(tool: Tool, call: Call): string {
	const { policy, environment, testRun, caller } = call;
	const whose = [policy, environment, testRun, caller.tenant, caller.user, caller.request];
	return fingerprint([...whose, tool.name, subjectOf(call.arguments, tool.subjectHints)]);
}

async function recentCalls({ tx }: DecisionTransaction, tool: Tool, call: Call): Promise<Recent[]> {
	return (await tx.get<{ calls: Recent[] }>('recentCalls', recentCallsId(tool, call)))?.calls ?? [];
}

/** Notes that this delivery ran a claim, or was answered with it. */
export async function noteCall(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	claim: Claim,
): Promise<void> {
	const { key, proposalHash, keepMs } = claim;
	const delivery = deliveryOf(txn.guard);
	let calls = await recentCalls(txn, tool, call);
	const known = calls.find((recent) => recent.key === key);
	if (claim.owners.at(-1) === call.run?.owner) {
		const ran = { key, proposalHash, deliveries: [delivery] };
		calls = [...calls.filter((recent) => recent !== known), ran].slice(-CALLS_KEPT);
	} else if (known && !known.deliveries.includes(delivery)) {
		known.deliveries.splice(1, known.deliveries.length - DELIVERIES_KEPT, delivery);
	} else return;
	txn.tx.put('recentCalls', recentCallsId(tool, call), { calls }, { pruneAt: txn.tx.now + keepMs });
}

/** Whether the same arguments, after others, set a value back. Strangers' calls do not tell. */
function mayReturn(tool: Tool, call: Call, sameDelivery: boolean): boolean {
	if (Object.keys(call.arguments).some((name) => ADDS_UP.test(name))) return false;
	const onOneRecord = Object.keys(subjectOf(call.arguments, tool.subjectHints)).length > 0;
	return sameDelivery || (!call.caller.request && (onOneRecord || call.caller.session !== ''));
}

/**
 * The claim that a call with no key of its own repeats. A redelivery is matched with the first
 * delivery call by call, however it is worded. A call that returns to an earlier value repeats none.
 */
export async function repeatedCall(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Claim | 'returns' | undefined> {
	const calls = await recentCalls(txn, tool, call);
	const delivery = deliveryOf(txn.guard);
	const isMine = ({ deliveries }: Recent): boolean => deliveries.includes(delivery);
	const isSame = ({ proposalHash }: Recent): boolean => proposalHash === call.proposalHash;
	const { request } = call.caller;

	// With no Request ID, only the latest delivery can be the one that is coming again.
	const unmatched = calls.filter(
		(recent) =>
			!isMine(recent) && (request || recent.deliveries[0] === calls.at(-1)!.deliveries[0]),
	);
	const previous = calls.filter(isMine).slice(-1);
	const candidates = [...previous, ...unmatched].filter(isSame).concat(request ? unmatched : []);
	const keys = candidates.map(({ key }) => key);
	const replayed = await firstStanding(txn, keys);
	if (replayed) return replayed;

	const at = calls.findLastIndex(isSame);
	const claim = at < 0 ? undefined : await standingAt(txn, calls[at].key);
	if (!claim) return undefined;
	const done = claim.state === 'succeeded' || (claim.state === 'running' && isMine(calls[at]));
	const later = calls.slice(at + 1).map(({ key }) => key);
	const returns = done && mayReturn(tool, call, isMine(calls[at]));
	return returns && (await firstStanding(txn, later)) ? 'returns' : claim;
}

/** The latest claim on this call's record that `counts`. */
export async function latestClaim(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	counts: (claim: Claim) => boolean,
): Promise<Claim | undefined> {
	const latest = (await recentCalls(txn, tool, call)).slice(-CALLS_SEARCHED).reverse();
	return await firstStanding(
		txn,
		latest.map(({ key }) => key),
		counts,
	);
}

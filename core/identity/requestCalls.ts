import { fingerprint } from '../base/json';
import type { Call } from '../model/call';
import { isFurtherCall, type Origin } from '../model/origin';
import type { Transaction } from '../model/store';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { requestCallsId } from './names';
import { callOf, keyOfOccupant, occupantAt, type Occupant } from './occupant';

/**
 * The calls of one tool in one request, in their order, so that a redelivery can be matched with
 * them however it is worded. Each is a record of its own: a request may have thousands.
 */
export interface RequestCalls {
	length: number;
	/** The execution that made them all, if one did. */
	madeBy?: string;
}

/** A call that was answered with an earlier one, which no further call of its execution then is. */
export interface Match {
	origin: Origin;
	relation: 'same' | 'reworded';
}

/** As long as an approval may keep an execution waiting, or n8n keeps one for Retry. */
export const MATCH_KEPT_MS = 31 * 86_400_000;

const entryId = (list: string, index: number): string => `${list}:${index}`;
const matchId = (key: string, { execution }: Origin): string => fingerprint([key, execution]);

declare module '../model/store' {
	interface Records {
		requestCalls: RequestCalls;
		requestCall: { key: string };
		match: Match;
		/** How far into a request's calls one delivery has looked. */
		searched: { index: number };
	}
}

export async function addToRequest(
	tx: Transaction,
	call: Call,
	key: string,
	pruneAt: number,
): Promise<void> {
	const list = requestCallsId(call);
	const { execution } = call.origin;
	const { length, madeBy } = (await tx.get('requestCalls', list)) ?? {
		length: 0,
		madeBy: execution,
	};
	const next = { length: length + 1, madeBy: madeBy === execution ? madeBy : undefined };
	tx.put('requestCalls', list, next, { pruneAt });
	tx.put('requestCall', entryId(list, length), { key }, { pruneAt });
}

export function noteMatch(
	{ tx }: DecisionTransaction,
	occupant: Occupant,
	{ origin }: Call,
	relation: Match['relation'],
): void {
	const id = matchId(keyOfOccupant(occupant), origin);
	tx.put('match', id, { origin, relation }, { pruneAt: tx.now + MATCH_KEPT_MS });
}

/** The other call of this execution that made the occupant, or was answered with it. */
export async function takenBy(
	{ tx }: DecisionTransaction,
	occupant: Occupant,
	{ origin }: Call,
): Promise<Match | undefined> {
	const { origin: maker } = callOf(occupant);
	if (isFurtherCall(maker, origin)) return { origin: maker!, relation: 'same' };
	const match = await tx.get('match', matchId(keyOfOccupant(occupant), origin));
	return isFurtherCall(match?.origin, origin) ? match : undefined;
}

/** Whether this request has been answered before, in another execution or attempt. */
export async function comesAgain({ tx }: DecisionTransaction, call: Call): Promise<boolean> {
	const { execution, agent } = call.origin;
	if (!call.caller.request && !agent?.attempt) return false;
	const calls = await tx.get('requestCalls', requestCallsId(call));
	return calls !== undefined && (calls.madeBy !== execution || Boolean(agent?.attempt));
}

/** Whether one execution made all of the request's calls of this tool. */
export async function isFirstRepeat({ tx }: DecisionTransaction, call: Call): Promise<boolean> {
	return (await tx.get('requestCalls', requestCallsId(call)))?.madeBy !== undefined;
}

/** The first call of the request that `counts`, and that this execution has not yet repeated. */
export async function nextUnmatched(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	counts: (occupant: Occupant) => boolean,
): Promise<Occupant | undefined> {
	const { tx } = txn;
	const list = requestCallsId(call);
	const { execution, position, agent } = call.origin;
	const delivery = [list, execution, agent?.attempt ? [agent.run, agent.attempt] : null];
	// Each step asks anew, and must get the same answer without reading the list from its start.
	const [ownId, searchedId] = [fingerprint([...delivery, position]), fingerprint(delivery)];
	const from = (await tx.get('searched', ownId)) ?? (await tx.get('searched', searchedId));
	const { length } = (await tx.get('requestCalls', list))!;

	let found: Occupant | undefined;
	let index = from?.index ?? 0;
	for (; index < length; index++) {
		const entry = await tx.get('requestCall', entryId(list, index));
		const occupant = entry && (await occupantAt(txn, tool, call, entry.key));
		if (occupant && counts(occupant) && !(await takenBy(txn, occupant, call))) found = occupant;
		if (found) break;
	}
	for (const id of found ? [ownId, searchedId] : [searchedId])
		tx.put('searched', id, { index }, { pruneAt: tx.now + MATCH_KEPT_MS });
	return found;
}

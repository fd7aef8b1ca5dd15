import { firstStanding, standingAt, type Claim } from '../claims/claim';
import type { Call, CallKey } from '../model/call';
import { isFurtherCall, isSameAnswer, isSameThread } from '../model/origin';
import { isSameRequest } from '../model/sameAsker';
import { runsOnce, type Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { workflowPolicy } from '../state/policyOf';
import { earlierTry } from './earlierTry';
import { identityOf, nthKey, SOON_MS } from './identityOf';
import { asProposed, inCopies, latestEqual, unsettledEqual } from './names';
import {
	approvalAt,
	callOf,
	isEqual,
	isUnsettled,
	keyOfOccupant,
	occupantAt,
	unsettledAt,
	type Occupant,
} from './occupant';
import { inOlderFormat, isOfOtherWorkflow } from './olderFormats';
import { comesAgain, isFirstRepeat, nextUnmatched, noteMatch, takenBy } from './requestCalls';
import { underOtherKeys } from './toolHistory';

/**
 * What an earlier call is to this one.
 * - `same`, `reworded`: this call repeats it, with equal arguments or in a request that came again.
 * - `otherArguments`: it has this call's key.
 * - `otherInput`: it is equal and recent, and nothing says whether this call repeats it.
 * - `sameAnswer`: it is equal, and an agent proposed both at once.
 * - `otherWorkflow`: a copy of this workflow made it.
 */
export type Relation =
	'same' | 'reworded' | 'otherArguments' | 'otherInput' | 'sameAnswer' | 'otherWorkflow';

export type Earlier = Occupant & { relation: Relation };

export interface Found {
	/** The key that the call takes if it runs. */
	key: CallKey;
	earlier?: Earlier;
	/** It had no effect at first, and a call that followed may have been made in its place. */
	maybeReplaced?: boolean;
}

/** A call that has a key, and its tool. */
export interface Identified {
	tool: Tool;
	call: Call;
}

export interface Surroundings {
	/** The calls that are being decided with it. */
	batch?: Identified[];
	/** Where it is sent. */
	services?: string[];
}

export function isRecent({ closedAt = Infinity }: Claim, now: number): boolean {
	return now < closedAt + SOON_MS;
}

/** A builder who tests again means it, so an unmarked tool's earlier test is no first delivery. */
function isEarlierTest(tool: Tool, occupant: Occupant, call: Call): boolean {
	const { testRun, origin } = callOf(occupant);
	const isOtherTest = call.testRun && testRun && origin?.execution !== call.origin.execution;
	return Boolean(isOtherTest) && !runsOnce(tool) && occupant.kind === 'claim';
}

/** With no ID, a call is taken for a repeat only soon after, or if nobody saw the first succeed. */
function isOver(occupant: Occupant, now: number): boolean {
	const claim = occupant.kind === 'claim' && occupant.claim;
	return claim && claim.state === 'succeeded' && !claim.wasUnknown && !isRecent(claim, now);
}

function hasLapsed(occupant: Occupant, { key, origin }: Call, now: number): boolean {
	const isOtherRun = callOf(occupant).origin?.execution !== origin.execution;
	return !key!.lasting && isOtherRun && isOver(occupant, now);
}

function repeating(
	txn: DecisionTransaction,
	call: Call,
	occupant: Occupant,
	relation: 'same' | 'reworded',
): Found {
	noteMatch(txn, occupant, call, relation);
	const key = call.key!.named ? call.key! : { ...call.key!, id: keyOfOccupant(occupant) };
	return { key, earlier: { ...occupant, relation } };
}

async function byKey(txn: DecisionTransaction, tool: Tool, call: Call): Promise<Found> {
	const key = call.key!;
	const occupant =
		(await occupantAt(txn, tool, call, key.id)) ??
		(await occupantAt(txn, tool, call, asProposed(call)));
	const claimed = occupant?.kind === 'claim' ? occupant : undefined;
	const found =
		claimed ??
		(await underOtherKeys(txn, tool, call)) ??
		(await inOlderFormat(txn, tool, call)) ??
		occupant;
	if (!found) return { key };
	if (isOfOtherWorkflow(txn, found, call))
		return { key, earlier: { ...found, relation: 'otherWorkflow' } };
	if (isEqual(tool, found, call)) return repeating(txn, call, found, 'same');
	return isSameRequest(callOf(found), call) && !(await takenBy(txn, found, call))
		? repeating(txn, call, found, 'reworded')
		: { key, earlier: { ...found, relation: 'otherArguments' } };
}

/** The first equal call of the request that this execution has not accounted for, or else a free key. */
async function equalInRequest(txn: DecisionTransaction, tool: Tool, call: Call): Promise<Found> {
	const { origin } = call;
	const first = identityOf(tool, call) as CallKey;
	const inProduction =
		call.testRun && !first.lasting && (identityOf(tool, { ...call, testRun: false }) as CallKey);
	for (let { nth } = origin; ; nth++) {
		const key = { ...first, id: nthKey(first.id, nth) };
		let occupant = await occupantAt(txn, tool, call, key.id);
		if (inProduction && (!occupant || hasLapsed(occupant, call, txn.tx.now)))
			occupant = await occupantAt(txn, tool, call, nthKey(inProduction.id, nth));
		if (!occupant || hasLapsed(occupant, call, txn.tx.now)) return { key };
		if (isEarlierTest(tool, occupant, call)) continue;

		const taken = await takenBy(txn, occupant, call);
		// An equal call is never run again, even if a reworded one was answered with it first.
		if (taken?.relation !== 'same') return repeating(txn, call, occupant, 'same');
		if (!isSameThread(taken.origin, origin)) continue;
		if (!isSameAnswer(taken.origin, origin)) {
			const hasBadResult = occupant.kind === 'claim' && occupant.claim.state === 'unverified';
			if ((hasBadResult && runsOnce(tool)) || isUnsettled(occupant))
				return { key, earlier: { ...occupant, relation: 'same' } };
		} else if (origin.agent) return { key, earlier: { ...occupant, relation: 'sameAnswer' } };
	}
}

const pairedBatches = new WeakSet<DecisionTransaction>();

async function rewordedInRequest(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	batch: Identified[],
): Promise<Occupant | undefined> {
	if (!(await comesAgain(txn, call))) return undefined;
	// Equal calls are paired first, so that a model which has changed their order loses none.
	if (!pairedBatches.has(txn)) {
		pairedBatches.add(txn);
		for (const other of batch) {
			const isOpen = other.call.key && !other.call.key.named && !other.call.approvalId;
			if (isOpen && other.tool.once.claims) await equalInRequest(txn, other.tool, other.call);
		}
	}
	const counts = (occupant: Occupant): boolean =>
		isSameRequest(callOf(occupant), call) && !isEarlierTest(tool, occupant, call);
	return await nextUnmatched(txn, tool, call, counts);
}

/** A call is no rewording of one that an earlier delivery proposed as well as it. */
async function asRewording(
	txn: DecisionTransaction,
	call: Call,
	key: CallKey,
	occupant: Occupant,
): Promise<Found> {
	const origin = await earlierTry(txn, call, key.id);
	const beside = origin && (await takenBy(txn, occupant, { ...call, origin }));
	if (!beside) return repeating(txn, call, occupant, 'reworded');
	const isOwnWish = isSameAnswer(beside.origin, origin) && (await isFirstRepeat(txn, call));
	return { key, maybeReplaced: !isOwnWish };
}

/** An equal call of another request, if it has a bearing on this one. */
async function equalElsewhere(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Earlier | undefined> {
	const { origin, caller } = call;
	for (const view of call.testRun ? [call, { ...call, testRun: false }] : [call]) {
		const latest = await standingAt(txn, latestEqual(view));
		const ran: Occupant | undefined = latest && { kind: 'claim', claim: latest };
		const holder = runsOnce(tool)
			? ((await unsettledAt(txn, tool, call, unsettledEqual(view))) ??
				(ran && isUnsettled(ran) ? ran : undefined))
			: await approvalAt(txn, tool, call, unsettledEqual(view));
		if (holder && !isSameAnswer(callOf(holder).origin, origin))
			return { ...holder, relation: 'same' };
		if (!ran || (await takenBy(txn, ran, call))) continue;

		// The user's confirmation has just run it, and the model asks for it in the same turn.
		const { approvalId, executionId, call: first } = ran.claim;
		const ranNow = executionId === txn.guard.executionId && !isFurtherCall(first.origin, origin);
		if (approvalId && ranNow) return { ...ran, relation: 'same' };
		// In a conversation, another input is another message.
		const isNextMessage = caller.session !== '' && caller.session === first.caller.session;
		const isUntold = runsOnce(tool) && !call.key!.lasting && !isNextMessage;
		if (isUntold && isRecent(ran.claim, txn.tx.now)) return { ...ran, relation: 'otherInput' };
	}
	return undefined;
}

async function byRequest(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	batch: Identified[],
): Promise<Found> {
	const equal = await equalInRequest(txn, tool, call);
	if (equal.earlier) return equal;
	const { key } = equal;
	const stored = (await underOtherKeys(txn, tool, call)) ?? (await inOlderFormat(txn, tool, call));
	if (stored && isOfOtherWorkflow(txn, stored, call))
		return { key, earlier: { ...stored, relation: 'otherWorkflow' } };
	const hasId = stored && callOf(stored).caller.request !== '';
	if (stored && (hasId || !isOver(stored, txn.tx.now)) && !(await takenBy(txn, stored, call)))
		return repeating(txn, call, stored, 'same');
	const reworded = await rewordedInRequest(txn, tool, call, batch);
	if (reworded) return await asRewording(txn, call, key, reworded);
	const earlier = await equalElsewhere(txn, tool, call);
	return earlier?.relation === 'same' ? repeating(txn, call, earlier, 'same') : { key, earlier };
}

/** A call with no key that a person has approved keeps the key that it was approved under. */
async function byApproval(txn: DecisionTransaction, call: Call): Promise<Found> {
	const key = call.key!;
	const claim = await standingAt(txn, key.id);
	if (!claim) return { key };
	const earlier: Earlier = { kind: 'claim', claim, relation: 'same' };
	const isFree = claim.approvalId !== call.approvalId && hasLapsed(earlier, call, txn.tx.now);
	return isFree ? { key } : { key, earlier };
}

/** A tool that takes no key runs every time, but an equal call joins the request that is open. */
async function byContent(txn: DecisionTransaction, tool: Tool, call: Call): Promise<Found> {
	const key = call.key!;
	const open = call.approvalId
		? undefined
		: ((await approvalAt(txn, tool, call, unsettledEqual(call))) ??
			(await inOlderFormat(txn, tool, call)));
	return { key, earlier: open && { ...open, relation: 'same' } };
}

/** The one lookup: which earlier call, if any, this one repeats or is held by. */
export async function findEarlier(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	{ batch = [], services = [] }: Surroundings = {},
): Promise<Found> {
	if (!tool.once.claims) return await byContent(txn, tool, call);
	let found: Found;
	if (call.key!.named) found = await byKey(txn, tool, call);
	else if (call.approvalId) found = await byApproval(txn, call);
	else found = await byRequest(txn, tool, call, batch);

	// A builder who has named a policy, or put it in a credential, has said whose calls these are.
	const isOwnPolicy = call.policy === workflowPolicy(txn.guard.workflowId);
	if (found.earlier?.kind === 'claim' || !isOwnPolicy) return found;
	const isOthers = (other: Claim): boolean => other.call.policy !== call.policy;
	const claim = await firstStanding(txn, inCopies(tool, call, services), isOthers);
	return claim ? { ...found, earlier: { kind: 'claim', claim, relation: 'otherWorkflow' } } : found;
}

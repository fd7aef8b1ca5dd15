import { summaryOf, type Approval } from '../approvals/approval';
import { factsRead } from '../approvals/factsRead';
import { nobodyToAsk } from '../approvals/nobodyToAsk';
import { mendRepeated } from '../approvals/mendRequests';
import { giveWay, mapInSlices } from '../base/inSlices';
import { fingerprint, type JsonObject } from '../base/json';
import { sideBySide } from '../base/sideBySide';
import type { PolicyAdditions } from '../forms/policyForm';
import { carryOver } from '../identity/carryOver';
import type { Identified } from '../identity/findEarlier';
import { withKey } from '../identity/identityOf';
import { isUpgraded, withOrigin } from '../identity/olderFormats';
import { likelyRecords } from '../identity/remember';
import { likelyCounters, promiseCharges } from '../limits/tallies';
import type { Call, Passed, Refused } from '../model/call';
import type { Grants } from '../model/readCaller';
import type { Prefetch, RecordKey } from '../model/store';
import { checkAdditions } from '../registry/tighten';
import type { Tool } from '../registry/types';
import { onlyReads } from '../results/outcomeOf';
import { consult, type Consulted } from '../reviewer/consult';
import { NOT_REVIEWED, REVIEWER_RULE } from '../reviewer/objection';
import type { Reviewer } from '../reviewer/types';
import { weigh } from '../reviewer/weigh';
import { decideEach, recordsOf, type DecisionTransaction } from '../state/decisionTransaction';
import { saveDocument } from '../state/documents';
import type { GuardContext } from '../state/guardContext';
import { policyOf } from '../state/policyOf';
import { amendCase } from '../state/recordedCase';
import { STOPS } from '../state/stops';
import { currentTool, storedRegistry, type CurrentTool } from '../state/toolOf';
import { forAudit, redact } from '../text/redact';
import { authorize, denialOf, type Authorization } from './authorize';

/** A call, with what the user has looked up for it since the last gate. */
export interface WithFacts {
	call: Call;
	facts?: JsonObject;
	/** The facts that were looked for. One that was not found is missing, whatever an earlier gate had. */
	sought?: string[];
	grants?: Grants;
	/** Whether a question of the guard's own would reach a person. */
	canAsk?: boolean;
}

/** Brings calls up to date, and finds the tool of each as the registry has it now. */
export async function refreshCalls(
	guard: GuardContext,
	inputs: WithFacts[],
): Promise<CurrentTool[]> {
	const found: CurrentTool[] = [];
	for (const { call, facts, sought = [], grants } of inputs) {
		await giveWay();
		const kept = Object.entries(call.facts).filter(([name]) => !sought.includes(name));
		const caller = { ...call.caller, ...grants };
		const current = await currentTool(guard, {
			...withOrigin(guard, call),
			caller,
			facts: { ...Object.fromEntries(kept), ...facts },
			// A call that waited through an upgrade has none.
			policy: call.policy ?? policyOf(guard, call.registry.credentialId),
		});
		if ('tool' in current) {
			const registry = await storedRegistry(guard.store, current.call.registry.hash);
			await carryOver(guard, current.tool, current.call, registry);
			current.call = withKey(current.tool, current.call);
		}
		found.push(current);
	}
	return found;
}

/** What authorizing these calls is likely to read. */
export async function prefetchFor(
	guard: GuardContext,
	found: CurrentTool[],
	services: string[] = [],
): Promise<Prefetch> {
	const [records, counters]: [RecordKey[], string[]] = [[STOPS], []];
	const upgraded = await isUpgraded(guard.store);
	await mapInSlices(found, (one) => {
		records.push(...recordsOf([one.call]).records!);
		if (!('tool' in one)) return;
		records.push(...likelyRecords(one.tool, one.call, services, upgraded));
		counters.push(...likelyCounters(guard, one.tool, one.call, upgraded));
	});
	return { records, counters };
}

/** What an approver will be shown, so that the log says what was approved on. */
function shownFacts(tool: Tool, call: Call): JsonObject {
	const facts = factsRead(tool.factPaths, call.facts).map(({ path, value }) => [path, value]);
	return facts.length > 0 ? { facts: forAudit(Object.fromEntries(facts), tool.redact) } : {};
}

export function identified(found: CurrentTool[]): Identified[] {
	return found.filter((one) => 'tool' in one);
}

/** A repeat, and a call that a person has been asked about, have had their review. */
function isNew(verdict: Authorization): boolean {
	return verdict.decision !== 'repeat' && !verdict.request && !verdict.call.approvalId;
}

/** `blockedBy` is the open request that refused it. */
interface Decided {
	answer: Passed | Refused;
	blockedBy?: Approval;
}

/** It gives nothing, and logs nothing, for a call that the reviewer is to read first. */
async function decide(
	txn: DecisionTransaction,
	current: CurrentTool,
	{ reviewer, ...surroundings }: { batch: Identified[]; canAsk?: boolean; reviewer?: Reviewer },
): Promise<Decided | undefined> {
	if ('denial' in current)
		return { answer: await txn.deny('policy', current.call, undefined, current.denial) };
	const { tool } = current;
	const verdict = await authorize(txn, tool, current.call, surroundings);
	let { call } = verdict;
	if (reviewer && !onlyReads(tool) && verdict.decision !== 'deny') {
		if (isNew(verdict)) return undefined;
		// Should the call that it repeats come to nothing meanwhile, this one must not run unread.
		if (!reviewer.watching) call = { ...call, trace: { objection: NOT_REVIEWED, ...call.trace } };
	}
	await amendCase(txn.tx, call, () => ({
		facts: redact(call.facts, tool.redact) as JsonObject,
		additions: call.additions,
	}));
	if (verdict.decision === 'ask') {
		// A case is replayed without the reviewer.
		const why = verdict.asks.flatMap(({ rule }) => (rule === REVIEWER_RULE ? [] : `rule.${rule}`));
		if (why.length > 0) await amendCase(txn.tx, call, () => ({ expect: 'ask', why }));
	}
	if (verdict.decision === 'deny') {
		const { request } = verdict;
		const answer = await txn.deny('policy', call, tool, denialOf(verdict));
		const isOwnNo = request?.id === answer.refusal.approvalId && request?.state !== 'pending';
		if (request && isOwnNo) answer.approval = summaryOf(request);
		return { answer, blockedBy: request };
	}
	if (verdict.decision === 'allow') promiseCharges(txn, call, verdict.charges);
	const unanswerable =
		verdict.decision === 'ask' && (await nobodyToAsk(txn, tool, call, verdict.asks));
	if (unanswerable) return { answer: await txn.deny('policy', call, tool, unanswerable) };
	const outcome = verdict.decision === 'ask' ? 'ask' : 'allow';
	const reasons =
		verdict.decision === 'repeat'
			? [`repeat: ${verdict.claim.state}`]
			: [...verdict.asks.map(({ rule }) => `rule.${rule}`), ...verdict.observed];
	txn.record(call, tool, {
		event: 'policy',
		outcome,
		authz_decision: outcome,
		authz_reasons: reasons,
		details: outcome === 'ask' ? shownFacts(tool, call) : {},
	});
	const passed: Call = { ...call, stage: outcome === 'ask' ? 'asking' : 'allowed' };
	const isGuards = verdict.decision === 'ask' && verdict.asks.every(({ otherwise }) => otherwise);
	passed.onlyGuardAsks = isGuards || undefined;
	return { answer: { status: 'passed', call: passed } };
}

/** What an entry adds to the registry's policy. */
interface PolicyExtras {
	additions?: PolicyAdditions;
	reviewer?: Reviewer;
	callsAtOnce?: number;
}

/** The second gate. A call that passes is at stage `allowed` or `asking`. */
export async function checkCalls(
	guard: GuardContext,
	inputs: Array<WithFacts & { index?: number }>,
	{ additions, reviewer, callsAtOnce = 1 }: PolicyExtras = {},
): Promise<Array<Passed | Refused>> {
	let tightened = inputs;
	if (additions) {
		for (const registry of new Set(inputs.map(({ call }) => call.registry.hash))) {
			checkAdditions(await storedRegistry(guard.store, registry), additions);
		}
		const hash = fingerprint(additions);
		await saveDocument(guard.store, hash, additions);
		tightened = inputs.map(({ call, ...given }) => ({
			...given,
			call: { ...call, additions: [...new Set([...call.additions, hash])] },
		}));
	}
	const found = await refreshCalls(guard, tightened);
	const batch = identified(found);
	const decideAt = (txn: DecisionTransaction, i: number): ReturnType<typeof decide> =>
		decide(txn, found[i], { batch, canAsk: inputs[i].canAsk, reviewer });
	const decided = await decideEach(
		guard,
		[...found.keys()],
		decideAt,
		await prefetchFor(guard, found),
	);

	const voided = await mendRepeated(
		guard,
		decided.flatMap((one) => one?.blockedBy ?? []),
	);
	for (const [i, one] of decided.entries()) {
		if (one?.blockedBy && voided.has(one.blockedBy.id))
			[decided[i]] = await decideEach(guard, [i], decideAt);
	}

	// No transaction is open while a model thinks. The rules are asked again once it has answered.
	const due = [...found.keys()].filter((i) => !decided[i]);
	const consulted = new Map<number, Consulted>();
	await sideBySide(due, callsAtOnce, async (i) => {
		consulted.set(i, await consult(guard, reviewer!, found[i] as Identified, inputs[i].index ?? i));
	});
	const reviewed = await decideEach(guard, due, async (txn, i) => {
		const { tool, call: given } = found[i] as Identified;
		const call = await weigh(txn, reviewer!, tool, given, consulted.get(i)!);
		return await decide(txn, { tool, call }, { batch, canAsk: inputs[i].canAsk });
	});
	for (const [place, i] of due.entries()) decided[i] = reviewed[place];
	return decided.map((one) => one!.answer);
}

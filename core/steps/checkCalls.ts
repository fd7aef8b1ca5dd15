import { refusalOf, summaryOf } from '../approvals/approval';
import { earlierRequest, holdName, holdOlderKeys, voidStranded } from '../approvals/earlierRequest';
import { factsRead } from '../approvals/factsRead';
import { nobodyToAsk } from '../approvals/nobodyToAsk';
import { giveWay, mapInSlices } from '../base/inSlices';
import { fingerprint, type JsonObject } from '../base/json';
import { authorize, denialOf, withKey } from '../claims/authorize';
import { carryOver } from '../claims/carryOver';
import { likelyCounters, promiseCharges } from '../claims/limits';
import { likelyRecords } from '../claims/standingClaim';
import type { PolicyAdditions } from '../forms/policyForm';
import type { Call, Passed, Refused } from '../model/call';
import type { Grants } from '../model/readCaller';
import type { Prefetch, RecordKey } from '../model/store';
import { checkAdditions } from '../registry/tighten';
import type { Tool } from '../registry/types';
import { decideEach, recordsOf, type DecisionTransaction } from '../state/decisionTransaction';
import { saveDocument } from '../state/documents';
import type { GuardContext } from '../state/guardContext';
import { policyOf } from '../state/policyOf';
import { amendCase } from '../state/recordedCase';
import { STOPS } from '../state/stops';
import { currentTool, storedRegistry, type CurrentTool } from '../state/toolOf';
import { forAudit, redact } from '../text/redact';

/** A call, with what the user has looked up for it since the last gate. */
export interface WithFacts {
	call: Call;
	facts?: JsonObject;
	/** The facts that were looked for. One that was not found is missing, whatever an earlier gate had. */
	sought?: string[];
	grants?: Grants;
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
			...call,
			caller,
			facts: { ...Object.fromEntries(kept), ...facts },
			// A call that waited through an upgrade has none.
			policy: call.policy ?? policyOf(guard, call.registry.credentialId),
		});
		const { hash } = current.call.registry;
		await carryOver(guard, current.call, await storedRegistry(guard.store, hash));
		found.push(
			'tool' in current ? { ...current, call: withKey(current.tool, current.call) } : current,
		);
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
	await mapInSlices(found, (one) => {
		records.push(...recordsOf([one.call]).records!);
		if (!('tool' in one)) return;
		const held = holdName(one.tool, one.call);
		if (held) records.push({ kind: 'openApproval', id: held });
		records.push(...likelyRecords(one.tool, one.call, services));
		counters.push(...likelyCounters(guard, one.tool, one.call));
	});
	return { records, counters };
}

/** What an approver will be shown, so that the log says what was approved on. */
function shownFacts(tool: Tool, call: Call): JsonObject {
	const facts = factsRead(tool.factPaths, call.facts).map(({ path, value }) => [path, value]);
	return facts.length > 0 ? { facts: forAudit(Object.fromEntries(facts), tool.redact) } : {};
}

async function decide(txn: DecisionTransaction, current: CurrentTool): Promise<Passed | Refused> {
	const { call } = current;
	if ('denial' in current) return await txn.deny('policy', call, undefined, current.denial);
	const { tool } = current;
	await amendCase(txn.tx, call, () => ({
		facts: redact(call.facts, tool.redact) as JsonObject,
		additions: call.additions,
	}));
	const verdict = await authorize(txn, tool, call);
	if (verdict.decision === 'ask') {
		const why = verdict.asks.map(({ rule }) => `rule.${rule}`);
		await amendCase(txn.tx, call, () => ({ expect: 'ask', why }));
	}
	if (verdict.decision === 'deny') return await txn.deny('policy', call, tool, denialOf(verdict));
	// A workflow may answer "pending" on Needs Approval, which a repeat must not hear after a no.
	const earlier = verdict.decision === 'ask' ? await earlierRequest(txn, tool, call) : undefined;
	if (earlier?.state === 'rejected' || earlier?.state === 'revoked') {
		const refused = await txn.deny('policy', call, tool, refusalOf(earlier));
		return { ...refused, approval: summaryOf(earlier) };
	}
	if (verdict.decision === 'allow') promiseCharges(txn, call, verdict.charges);
	const turnedDown = earlier?.state === 'approved' && earlier.outcome?.refusal;
	if (turnedDown && turnedDown.code === 'tool_refused') {
		const denial = { refusal: turnedDown, reasons: ['approval.approved: the tool refused it'] };
		return await txn.deny('policy', call, tool, denial);
	}
	const unanswerable =
		verdict.decision === 'ask' && (await nobodyToAsk(txn, tool, call, verdict.asks));
	if (unanswerable) return await txn.deny('policy', call, tool, unanswerable);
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
	return { status: 'passed', call: { ...call, stage: outcome === 'ask' ? 'asking' : 'allowed' } };
}

/** The second gate. A call that passes is at stage `allowed` or `asking`. */
export async function checkCalls(
	guard: GuardContext,
	inputs: WithFacts[],
	additions?: PolicyAdditions,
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
	await holdOlderKeys(guard);
	const found = await refreshCalls(guard, tightened);
	const answers = await decideEach(guard, found, decide, await prefetchFor(guard, found));
	for (const [i, answer] of answers.entries()) {
		const current = found[i];
		const held = answer.status === 'refused' && answer.refusal.code === 'approval_pending';
		if (held && 'tool' in current && (await voidStranded(guard, [current])))
			[answers[i]] = await decideEach(guard, [current], decide);
	}
	return answers;
}

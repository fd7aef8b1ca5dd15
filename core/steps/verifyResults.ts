import { randomUUID } from 'node:crypto';
import { holdResult } from '../approvals/heldResult';
import { hideDeclared, resultForAudit, withoutDeclared } from '../text/hideDeclared';
import { amendCase } from '../state/recordedCase';
import { redactText, SEARCHED_BYTES } from '../text/redact';
import type { Call, Finished, Refused } from '../model/call';
import { closeRun, type Ending } from '../claims/closeRun';
import { overlapped } from '../claims/overlap';
import { OUTCOME_UNKNOWN } from '../claims/repeat';
import { runRollback, type RollBack } from '../claims/runRollback';
import type { GuardContext } from '../state/guardContext';
import { fingerprint, type Json, type JsonObject } from '../base/json';
import type { RuleInput } from '../expression/types';
import { refuse, type RefusalWithReasons, type Refusal } from '../model/refusal';
import type { Tool } from '../registry/types';
import { namesOtherTenant } from '../results/checkTenant';
import { cleanText } from '../text/cleanText';
import { inspectResult } from '../results/inspectResult';
import { onlyReads, outcomeOf } from '../results/outcomeOf';
import type { Expectation, Failure, Inspection, Outcome } from '../results/types';
import { rememberResult, rememberShown } from '../session/memory';
import { sealedTool } from '../state/toolOf';
import { decideInBatches, recordsOf, type DecisionTransaction } from '../state/decisionTransaction';

export interface Ran {
	call: Call;
	classify(expected: Expectation): Outcome;
	/** The result came with a file, which goes on with the item and is not stored. */
	hasFile?: boolean;
	/** A dry run that has no result, so nothing is checked. */
	unseen?: boolean;
	/** The named state, looked up after the call. */
	after?: JsonObject;
	/** What the model would have got unguarded, which is what it gets of a watched call. */
	untouched?: { result: Json } | { failure: string };
}

interface Verified {
	answer: Finished | Refused;
	rollback?: { workflow: string; call: Call; tool: Tool; result: Json };
}

const UNSEEN = { result: null, checks: {}, notes: [] } as unknown as Inspection;
const NOT_KEPT = 'The first call also gave a file, which was not kept.';
/** n8n and services advise this after the very failures that leave a call in doubt. */
const RETRY_ADVICE = /[^.:!?"\n]{0,200}\b(?:retry|try again)\b[^.:!?"\n]{0,200}[.!]?/gi;

/** An error gets the checks of a result. */
function errorText(tool: Tool, { caller, arguments: args }: Call, detail: string): string {
	return namesOtherTenant(tool, caller.tenant, detail)
		? 'Its answer cannot be shown.'
		: cleanText(hideDeclared(detail, args, tool.redact));
}

function failureRefusal({ kind, retryAfterSeconds }: Failure, said: string): Refusal {
	return kind === 'refused'
		? refuse('tool_refused', `The tool refused the call: ${said}`, { mayRevise: true })
		: refuse('tool_unavailable', `The tool failed, and the call may be sent again: ${said}`, {
				...(retryAfterSeconds === undefined ? {} : { retryAfterSeconds }),
			});
}

async function recordFailure(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	failure: Failure,
): Promise<Refused> {
	// With no key to protect, a likely mistake is told as one. Its limits stay spent, as that is a guess.
	const guessed = failure.correctable === true && (!tool.once.claims || tool.once.unmarked);
	const ending: Ending = {
		state: failure.kind === 'ambiguous' && !guessed ? 'unknown' : 'released',
		turnedDown: failure.kind === 'refused',
		keepsSpends: guessed,
	};
	const { state } = await closeRun(txn, call, tool.once.claims, ending);
	await amendCase(txn.tx, call, () => ({
		result: { statusCode: state === 'released' ? 422 : 504, headers: {}, body: {} },
	}));
	const doubtful = state !== 'released' && !onlyReads(tool);
	const said = errorText(tool, call, failure.detail);
	const doubt = tool.once.claims
		? OUTCOME_UNKNOWN
		: 'It is not known whether this call took effect. Do not send it again before that is checked.';
	const refusal = doubtful
		? refuse(
				'outcome_unknown',
				`${doubt} What went wrong: ${said.replace(RETRY_ADVICE, '').trim()}`,
			)
		: failureRefusal(guessed ? { ...failure, kind: 'refused' } : failure, said);
	rememberShown(await txn.session(call.sessionKey), tool, failure.detail, txn.provenanceHash);
	txn.record(call, tool, {
		event: 'verify',
		outcome: doubtful ? 'unknown' : 'released',
		refusal_code: refusal.code,
		validation_reasons: [`outcome.${failure.kind}`],
		details: { error: said },
	});
	return { status: 'refused', call, refusal, ran: true };
}

async function recordBadResult(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	{ result, checks }: Inspection,
	{ refusal }: RefusalWithReasons,
): Promise<Verified> {
	const quarantined = refusal.code === 'result_quarantined';
	const planned = quarantined ? ({ action: 'escalate' } as const) : tool.result.onFailure;
	const onFailure = call.watched ? ({ action: 'report' } as const) : planned;
	const safeOutput = onFailure.action === 'safeOutput' ? onFailure.output : undefined;
	const ending = { state: 'unverified', refusal, safeOutput } as const;
	const { changed } = await closeRun(txn, call, tool.once.claims, ending);
	const answer: Refused = { status: 'refused', call, refusal, ran: true, safeOutput, checks };

	if (onFailure.action === 'escalate') {
		answer.held = holdResult(txn, tool, { id: randomUUID(), call, result, refusal });
	}
	// Only the transaction that closes the claim may roll back, so that happens once.
	if (onFailure.action === 'rollback' && changed && refusal.code !== 'effect_inconclusive') {
		const { workflow } = onFailure;
		txn.record(call, tool, { event: 'rollback', outcome: 'started', details: { workflow } });
		return { answer, rollback: { workflow, call, tool, result } };
	}
	return { answer };
}

async function recordResult(
	txn: DecisionTransaction,
	tool: Tool,
	ran: Ran,
	body: Json,
): Promise<Verified> {
	const { call, after } = ran;
	const ruleInput: RuleInput = { ...(await txn.ruleInput(call)), before: call.facts, after };
	const inspection = ran.unseen
		? UNSEEN
		: inspectResult(tool, {
				body,
				ruleInput,
				inputHash: call.inputHash,
				overlapped: await overlapped(txn.tx, call),
			});
	const { denial, result, checks, notes, notice } = inspection;
	txn.record(call, tool, {
		event: 'verify',
		outcome: denial ? 'unverified' : 'succeeded',
		refusal_code: denial?.refusal.code ?? '',
		output_hash: txn.contentHash(fingerprint(result)),
		validation_decision: denial
			? 'failed'
			: Object.values(checks).includes('passed')
				? 'passed'
				: 'skipped',
		validation_reasons: denial?.reasons.map(redactText) ?? [],
		// Rows are exported by tenant, so another tenant's record must not be in this one.
		details: {
			checks,
			notes,
			result:
				checks.tenant === 'failed' ? null : resultForAudit(result, call.arguments, tool.redact),
		},
	});
	// Later rules may depend on what the session has read.
	if (!denial && call.caseId && Buffer.byteLength(JSON.stringify(result)) <= SEARCHED_BYTES) {
		const kept = withoutDeclared(result, call.arguments, tool.redact);
		await amendCase(txn.tx, call, () => ({ result: { statusCode: 200, headers: {}, body: kept } }));
	}
	if (denial) return await recordBadResult(txn, tool, call, inspection, denial);

	const forRepeats = [notice, ran.hasFile && NOT_KEPT].filter(Boolean).join(' ') || undefined;
	await closeRun(txn, call, tool.once.claims, { state: 'succeeded', result, notice: forRepeats });
	const memory = await txn.session(call.sessionKey);
	rememberResult(memory, tool, { arguments: call.arguments, result }, txn.provenanceHash);
	return { answer: { status: 'finished', call, result, duplicate: false, checks, notice } };
}

/** The gate on the way back: classifies and checks each result, and closes its claim. */
export async function verifyResults(
	guard: GuardContext,
	runs: Ran[],
	rollBack: RollBack,
): Promise<Array<Finished | Refused>> {
	const inputs: Array<{ ran: Ran; tool: Tool; outcome: Outcome }> = [];
	for (const ran of runs) {
		// Not the current one: a claim must close even if its tool was removed meanwhile.
		const tool = await sealedTool(guard.store, ran.call);
		inputs.push({
			ran,
			tool,
			outcome: ran.unseen
				? { kind: 'success', body: null }
				: outcomeOf(tool, ran.call, ran.classify),
		});
	}
	const verified = await decideInBatches(
		guard,
		inputs,
		async (txn, { ran, tool, outcome }): Promise<Verified> =>
			outcome.kind === 'success'
				? await recordResult(txn, tool, ran, outcome.body)
				: { answer: await recordFailure(txn, tool, ran.call, outcome) },
		(batch) => recordsOf(batch.map(({ ran }) => ran.call)),
	);
	for (const { answer, rollback } of verified) {
		if (!rollback || answer.status !== 'refused') continue;
		const status = await runRollback(guard, { ...rollback, refusal: answer.refusal }, rollBack);
		answer.checks = { ...answer.checks, rollback: status };
	}
	return verified.map(({ answer }) => answer);
}

import { randomUUID } from 'node:crypto';
import { holdResult } from '../approvals/heldResult';
import type { Json } from '../base/json';
import { modeOf } from '../checks/everyday';
import { closeRun, type Ending } from '../claims/closeRun';
import { OUTCOME_UNKNOWN } from './answerRepeat';
import { runRollback, type RollBack } from '../claims/runRollback';
import type { Call, Finished, Refused } from '../model/call';
import { refuse, type Refusal, type RefusalWithReasons } from '../model/refusal';
import { runsOnce, type Tool } from '../registry/types';
import { onlyReads } from '../results/outcomeOf';
import type { Failure } from '../results/types';
import { countRun } from '../session/loops';
import { rememberResult, rememberShown } from '../session/memory';
import { decideInBatches, recordsOf, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { amendCase } from '../state/recordedCase';
import { redactText } from '../text/redact';
import { examineRuns, type ExaminedRun, type Ran } from './examineRuns';

interface Verified {
	answer: Finished | Refused;
	rollback?: { workflow: string; call: Call; tool: Tool; result: Json };
}

const NOT_KEPT = 'The first call also gave a file, which was not kept.';
/** n8n and services advise this after the very failures that leave a call in doubt. */
const RETRY_ADVICE = /[^.:!?"\n]{0,200}\b(?:retry|try again)\b[^.:!?"\n]{0,200}[.!]?/gi;

function failureRefusal({ kind, retryAfterSeconds }: Failure, said: string): Refusal {
	return kind === 'refused'
		? refuse('tool_refused', `The tool refused the call: ${said}`, { mayRevise: true })
		: refuse('tool_unavailable', `The tool failed, and the call may be sent again: ${said}`, {
				...(retryAfterSeconds === undefined ? {} : { retryAfterSeconds }),
			});
}

/** Gives the notice for a call that is turning into a loop. */
async function noteRun(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	outcome: string,
): Promise<string | undefined> {
	const mode = modeOf('loop', tool.loop, call.trace);
	if (mode === 'off') return undefined;
	const counted = { call, writes: !onlyReads(tool), now: txn.tx.now, hash: txn.provenanceHash };
	const notice = countRun(await txn.session(call.sessionKey), counted, outcome);
	return mode === 'on' ? notice : undefined;
}

async function recordFailure(
	txn: DecisionTransaction,
	{ tool, ran: { call }, result, learned }: ExaminedRun,
	failure: Failure,
): Promise<Refused> {
	// An error in words only is likely the model's mistake, and is told as one. That is a guess, so the
	// limits stay spent, and a redelivery gets this answer and is not run.
	const guessed = failure.correctable === true && !runsOnce(tool);
	const said = String(result);
	const told = failureRefusal(guessed ? { ...failure, kind: 'refused' } : failure, said);
	let ending: Ending = { state: 'released', turnedDown: failure.kind === 'refused' };
	if (guessed) ending = { state: 'unverified', refusal: told };
	else if (failure.kind === 'ambiguous') ending = { state: 'unknown' };
	const { state } = await closeRun(txn, call, tool.once.claims, ending);
	const mayHaveRun = state !== 'released' && !guessed;
	await amendCase(txn.tx, call, () => ({
		result: { statusCode: mayHaveRun ? 504 : 422, headers: {}, body: {} },
	}));
	const isUnknown = mayHaveRun && !onlyReads(tool);
	const advice = tool.once.claims
		? OUTCOME_UNKNOWN
		: 'It is not known whether this call took effect. Do not send it again before that is checked.';
	const refusal = isUnknown
		? refuse(
				'outcome_unknown',
				`${advice} What went wrong: ${said.replace(RETRY_ADVICE, '').trim()}`,
			)
		: told;
	rememberShown(await txn.session(call.sessionKey), learned);
	await noteRun(txn, tool, call, said);
	txn.record(call, tool, {
		event: 'verify',
		outcome: isUnknown ? 'unknown' : 'released',
		refusal_code: refusal.code,
		validation_reasons: [`outcome.${failure.kind}`],
		details: { error: said },
	});
	return { status: 'refused', call, refusal, ran: true };
}

async function recordBadResult(
	txn: DecisionTransaction,
	{ tool, ran: { call }, result, inspection: { checks } }: ExaminedRun,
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

async function recordResult(txn: DecisionTransaction, run: ExaminedRun): Promise<Verified> {
	const { tool, ran, result, forCase } = run;
	const { call } = ran;
	const { denial, checks, notes, notice } = run.inspection;
	txn.record(call, tool, {
		event: 'verify',
		outcome: denial ? 'unverified' : 'succeeded',
		refusal_code: denial?.refusal.code ?? '',
		output_hash: txn.contentHash(run.outputHash),
		validation_decision: denial
			? 'failed'
			: Object.values(checks).includes('passed')
				? 'passed'
				: 'skipped',
		validation_reasons: denial?.reasons.map(redactText) ?? [],
		details: { checks, notes, result: run.forLog },
	});
	// Later rules may depend on what the session has read.
	if (forCase !== undefined) {
		await amendCase(txn.tx, call, () => ({
			result: { statusCode: 200, headers: {}, body: forCase },
		}));
	}
	if (denial) return await recordBadResult(txn, run, denial);

	const forRepeats = [notice, ran.hasFile && NOT_KEPT].filter(Boolean).join(' ') || undefined;
	await closeRun(txn, call, tool.once.claims, {
		state: 'succeeded',
		result,
		notice: forRepeats,
		learned: run.isLarge ? run.learned : undefined,
	});
	const memory = await txn.session(call.sessionKey);
	rememberResult(memory, tool, run.learned);
	const notices = [notice, await noteRun(txn, tool, call, run.outputHash)]
		.filter(Boolean)
		.join(' ');
	return {
		answer: {
			status: 'finished',
			call,
			result,
			duplicate: false,
			checks,
			notice: notices || undefined,
		},
	};
}

/** The gate on the way back: classifies and checks each result, and closes its claim. */
export async function verifyResults(
	guard: GuardContext,
	runs: Ran[],
	rollBack: RollBack,
): Promise<Array<Finished | Refused>> {
	const verified = await decideInBatches(
		guard,
		await examineRuns(guard, runs),
		async (txn, run): Promise<Verified> =>
			run.outcome.kind === 'success'
				? await recordResult(txn, run)
				: { answer: await recordFailure(txn, run, run.outcome) },
		(batch) => recordsOf(batch.map(({ ran }) => ran.call)),
	);
	for (const { answer, rollback } of verified) {
		if (!rollback || answer.status !== 'refused') continue;
		const status = await runRollback(guard, { ...rollback, refusal: answer.refusal }, rollBack);
		answer.checks = { ...answer.checks, rollback: status };
	}
	return verified.map(({ answer }) => answer);
}

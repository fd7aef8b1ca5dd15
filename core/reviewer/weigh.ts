import { fingerprint, type JsonObject } from '../base/json';
import type { Call } from '../model/call';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import type { Consulted } from './consult';
import { objectionOf } from './objection';
import type { Opinion, Reviewer, ReviewFigures } from './types';

declare module '../model/store' {
	interface Records {
		/** The model's answers in which a call of one tool was sent back, in one request. */
		reviewerTries: { answers: string[] };
		reviewerRuling: { verdict: Exclude<Opinion['verdict'], 'pass' | 'failed'> };
	}
}

const TRIES = 2;
const TRIES_KEPT_MS = 3_600_000;

function triesId({ sessionKey, request, toolId, tool }: Call): string {
	return fingerprint([sessionKey, request, toolId ?? tool]);
}

/** A reviewer may answer otherwise when asked again, so a call that it left to a person stays so. */
async function standingOpinion(
	{ tx }: DecisionTransaction,
	call: Call,
	opinion: Opinion,
	needsPerson: boolean,
): Promise<Opinion | undefined> {
	const id = fingerprint([triesId(call), call.inputHash]);
	const verdict = (await tx.get('reviewerRuling', id))?.verdict;
	if (needsPerson && !verdict && opinion.verdict !== 'pass' && opinion.verdict !== 'failed')
		tx.put('reviewerRuling', id, { verdict: opinion.verdict }, { pruneAt: tx.now + TRIES_KEPT_MS });
	return verdict && { verdict, reason: 'This very call has been left to a person already.' };
}

/** Calls that were proposed together are one try: the model had heard of none of them. */
async function takeTry({ tx }: DecisionTransaction, call: Call): Promise<boolean> {
	const { origin } = call;
	const id = triesId(call);
	const answer = `${origin.execution} ${origin.answer}`;
	const { answers } = (await tx.get('reviewerTries', id)) ?? { answers: [] as string[] };
	if (answers.includes(answer)) return true;
	if (answers.length >= TRIES) return false;
	const pruneAt = tx.now + TRIES_KEPT_MS;
	tx.put('reviewerTries', id, { answers: [...answers, answer] }, { pruneAt });
	return true;
}

/** Logs a review, and gives the call with what now stands against it. Every later step reads that. */
export async function weigh(
	txn: DecisionTransaction,
	{ watching, canBeOverruled }: Reviewer,
	tool: Tool,
	call: Call,
	{ opinion, ms, tokens }: Consulted,
): Promise<Call> {
	const counts = opinion.verdict === 'sendBack' && !watching && !call.watched;
	const isSpent = counts && !(await takeTry(txn, call));
	const whenSpent = canBeOverruled ? 'personDecides' : 'none';
	const fresh = objectionOf(opinion, isSpent ? whenSpent : 'left');
	const needsPerson = fresh?.refusal.code === 'reviewer_needs_person';
	const standing =
		!watching && !call.watched && (await standingOpinion(txn, call, opinion, needsPerson));
	const objection = standing && !needsPerson ? objectionOf(standing, whenSpent) : fresh;
	const figures: ReviewFigures = { verdict: opinion.verdict, ms, ...(tokens && { tokens }) };
	if (objection && watching) figures.wouldHave = objection.refusal.code;
	txn.record(call, tool, {
		event: 'policy',
		outcome: 'reviewed',
		details: {
			reviewer: figures as unknown as JsonObject,
			...('reason' in opinion && { message: opinion.reason }),
		},
	});
	// A pass leaves an earlier reviewer's question standing.
	return objection && !watching ? { ...call, trace: { ...call.trace, objection } } : call;
}

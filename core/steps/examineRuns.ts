import { firstSecret } from '../audit/secrets';
import { giveWay, mapInSlices } from '../base/inSlices';
import { fingerprint, type Json, type JsonObject } from '../base/json';
import { overlapped } from '../claims/overlap';
import type { Call } from '../model/call';
import type { Tool } from '../registry/types';
import { resultText } from '../results/inspectResult';
import { outcomeOf } from '../results/outcomeOf';
import type { Expectation, Outcome } from '../results/types';
import { emptyMemory, learnedFrom } from '../session/memory';
import { decideInBatches, recordsOf } from '../state/decisionTransaction';
import {
	examineAnswer,
	NOT_INSPECTED,
	type Circumstances,
	type Examined,
	type ToExamine,
} from '../state/examineAnswer';
import type { GuardContext } from '../state/guardContext';
import { sealedTool, sourceOfTool } from '../state/toolOf';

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

export interface ExaminedRun extends Omit<Examined, 'shown'> {
	ran: Ran;
	tool: Tool;
	outcome: Outcome;
	/** The result, or the error's text, as the model may have it. */
	result: Json;
	isLarge: boolean;
}

/** Reading a longer answer may take more than a few hundredths of a second. */
const READ_HERE_LENGTH = 16_384;

function unseenAnswer(tool: Tool): Examined {
	const learned = learnedFrom(tool, null, String);
	return {
		learned,
		inspection: NOT_INSPECTED,
		outputHash: fingerprint(null),
		forLog: null,
		forCase: null,
	};
}

async function circumstancesOf(
	guard: GuardContext,
	calls: Call[],
): Promise<Map<Call, Circumstances>> {
	const read = await decideInBatches(
		guard,
		calls,
		async (txn, call): Promise<[Call, Circumstances]> => {
			const memory = await txn.session(call.sessionKey);
			return [call, { now: txn.tx.now, memory, overlapped: await overlapped(txn.tx, call) }];
		},
		recordsOf,
	);
	return new Map(read);
}

async function examine(guard: GuardContext, tool: Tool, answer: ToExamine): Promise<Examined> {
	if (!guard.examineApart || (answer.text?.length ?? 0) <= READ_HERE_LENGTH)
		return examineAnswer(tool, answer);
	const source = await sourceOfTool(guard.store, answer.call);
	// The effect has happened, so the claim must close even if the thread runs out of memory.
	return await guard
		.examineApart(source, answer)
		.catch(() => examineAnswer(tool, { ...answer, text: undefined }));
}

/** Classifies and checks what each run gave, before any transaction records it. */
export async function examineRuns(guard: GuardContext, runs: Ran[]): Promise<ExaminedRun[]> {
	// Not the current one: a claim must close even if its tool was removed meanwhile.
	const tools = await mapInSlices(runs, ({ call }) => sealedTool(guard.store, call));
	const known = await circumstancesOf(
		guard,
		runs.filter((_, i) => tools[i].effect || tools[i].attestation).map(({ call }) => call),
	);
	const unread: Circumstances = { now: 0, memory: emptyMemory(), overlapped: false };
	const secret = firstSecret(guard.store);
	return await mapInSlices(runs, async (ran, i): Promise<ExaminedRun> => {
		const [tool, { call, after, unseen }] = [tools[i], ran];
		const outcome: Outcome = unseen
			? { kind: 'success', body: null }
			: outcomeOf(tool, call, ran.classify);
		await giveWay();
		const failed = outcome.kind !== 'success';
		const text = failed ? outcome.detail : resultText(outcome.body);
		await giveWay();
		const answer = { ...(known.get(call) ?? unread), call, secret, failed, text, after };
		const { shown = text, ...examined } = unseen
			? unseenAnswer(tool)
			: await examine(guard, tool, answer);
		const isLarge = shown!.length > READ_HERE_LENGTH;
		await giveWay();
		const result = JSON.parse(shown!) as Json;
		await giveWay();
		return { ...examined, ran, tool, outcome, isLarge, result };
	});
}

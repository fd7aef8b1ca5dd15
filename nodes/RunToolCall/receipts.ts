import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer, Call, Ended, Paused } from '../../core';
import { entryFor, entryWith, type ProposedCall } from '../../core/agent';
import { proposedCall, withWording } from '../GuardTools/receipt';
import type { SetUp } from '../GuardTools/setUp';
import { asMetadata, type Receipts } from '../internals';
import type { Routed } from '../shared/routeAnswers';

/**
 * Saves what has become of each input item's calls with this run, for Guard Ledger to read. It gives
 * those that have ended, which the run after a wait adds to.
 */
export async function saveReceipts(
	ready: SetUp,
	ended: Routed[],
	parked: (Paused & { from: number[] }) | undefined,
	triedAgain: number[],
	earlier: Receipts = {},
): Promise<Receipts> {
	const context = ready.context as IExecuteFunctions;
	const { $runIndex: round } = context.getWorkflowDataProxy(0);
	const proposed = (call: Answer['call']): ProposedCall =>
		proposedCall(ready, call.tool, (call as Partial<Call>).arguments, round);
	const closed = structuredClone(earlier);
	for (const {
		answer,
		from: [item],
	} of ended) {
		if (answer.status === 'refused' && answer.refusal.code === 'no_tool_call') continue;
		(closed[item] ??= []).push(
			withWording(ready, entryFor(answer as Ended, proposed(answer.call)), item),
		);
	}
	const all = { ...closed };
	for (const [i, answer] of parked?.answers.entries() ?? []) {
		const item = parked!.from[i];
		const waits = answer.status === 'waiting';
		const held = waits ? await ready.guard.store.read('approval', answer.approvalId) : answer;
		const hasRun = answer.status === 'refused' && answer.held;
		const entry = held && entryWith(hasRun ? 'unknown' : 'waiting', proposed(held.call));
		if (entry) all[item] = [...(all[item] ?? []), withWording(ready, entry, item)];
	}
	context.setMetadata(asMetadata(all, triedAgain));
	return closed;
}

import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { resume, type Asker, type Paused, type RunningHost } from '../../core';
import {
	followUpWith,
	lastOutput,
	letOthersGoFirst,
	prepareParking,
	restoreInput,
	type AgentInput,
} from '../internals';
import { labelExecution } from '../shared/routeAnswers';
import { hostFor } from './hostFor';
import { setUp, type SetUp } from './setUp';

/** A request that an agent was told is pending. */
export type PendingReview = Omit<Paused, 'until'>;

/** Has `followUp` run for each request that this host opens for later. */
export function withFollowUp(
	{ context, items }: SetUp,
	host: RunningHost & { asker: Asker },
): RunningHost {
	const ask: Asker['ask'] = async (calls) => {
		const { answers, review } = await host.asker.ask(calls);
		if (review?.waiter.state === 'waiting' && review.waiter.answeredFirst)
			followUpWith<PendingReview>(context, items, { reviewId: review.id, answers });
		return { answers, review };
	};
	return { ...host, asker: { ...host.asker, ask } };
}

/**
 * An agent that did not pause has answered, and the workflow has run to its end. Only this node is
 * left: it waits for the decisions, and runs each approved call on the input that the agent had.
 */
export async function followUp(
	context: IExecuteFunctions,
	pending: Array<PendingReview & AgentInput>,
): Promise<INodeExecutionData[][]> {
	const reply = lastOutput(context);
	if (letOthersGoFirst(context)) return [reply];
	const open: Array<Paused & AgentInput> = [];
	for (const entry of pending) {
		restoreInput(context, entry);
		const ready = await setUp(context);
		const outcome = await resume(ready.guard, hostFor(ready, true), entry);
		if (Array.isArray(outcome)) labelExecution(context, outcome);
		else open.push({ ...entry, ...outcome });
	}
	const [until] = open.map((entry) => entry.until).sort();
	if (until) await prepareParking(context)(open, until);
	return [reply];
}

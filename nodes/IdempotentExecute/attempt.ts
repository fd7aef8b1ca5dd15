import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { messageOf } from '../../core';
import { withoutRetry } from '../internals';
import { runWorkflow } from '../shared/runWorkflow';

export type Attempt =
	| { ended: 'finished'; items: INodeExecutionData[] }
	| { ended: 'failed' | 'notStarted'; detail: string };

const NOT_THERE = /^Workflow (is not active and cannot be executed|does not exist)/;

/** Goes by n8n's words, so if they change, the failure counts as one that may have had an effect. */
function neverStarted(error: unknown, workflow: string): boolean {
	const { executionId, node } = error as { executionId?: string; node?: unknown };
	const message = messageOf(error);
	if (executionId === undefined) return NOT_THERE.test(message);
	return !node && message === `The sub-workflow (${workflow}) cannot be called by this workflow`;
}

/** Runs the side effect's workflow on one call. It never throws, since the claim must close. */
export async function attempt(
	context: IExecuteFunctions,
	workflow: string,
	item: INodeExecutionData,
): Promise<Attempt> {
	try {
		const { data, waitTill } = await withoutRetry(context, () =>
			runWorkflow(context, workflow, item),
		);
		return waitTill
			? { ended: 'failed', detail: 'It waits, which is not supported' }
			: { ended: 'finished', items: data.flatMap((items) => items ?? []) };
	} catch (error) {
		const ended = neverStarted(error, workflow) ? 'notStarted' : 'failed';
		return { ended, detail: messageOf(error) };
	}
}

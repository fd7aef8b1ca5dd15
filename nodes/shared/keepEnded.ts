import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer, RunningHost } from '../../core';

/** By a call's place in its batch. */
export type EndedCalls = Record<number, Answer>;

/**
 * Runs `work` with a host that notes each call that has run. If `work` fails, n8n saves them with the
 * execution. Its Retry then has them as `ended`, even after the store has forgotten a short-lived key.
 */
export async function keepEnded<Result>(
	context: IExecuteFunctions,
	work: (
		ended: EndedCalls,
		noting: (host: RunningHost, places?: number[]) => RunningHost,
	) => Promise<Result>,
): Promise<Result> {
	const memory = context.getContext('node');
	const run = context.getWorkflowDataProxy(0).$runIndex;
	const ended: EndedCalls = memory.ended?.run === run ? memory.ended.calls : {};
	delete memory.ended;
	const noting = (host: RunningHost, places?: number[]): RunningHost => ({
		...host,
		recorded(answer, index) {
			if (answer.status === 'finished') ended[places?.[index] ?? index] = answer;
			host.recorded?.(answer, index);
		},
	});
	return await work({ ...ended }, noting).catch((error: unknown) => {
		memory.ended = { run, calls: ended };
		throw error;
	});
}

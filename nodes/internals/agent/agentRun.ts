import type { IExecuteFunctions } from 'n8n-workflow';
import { runData } from '../runData';
import { prepareWait } from '../waitAndRunAgain';
import { takeNotes } from './agentReply';

/** Pauses the agent inside this call, which n8n runs again when the execution wakes. */
export function preparePause(
	context: IExecuteFunctions,
	toUser: string,
): (until: Date) => Promise<void> {
	const waitUntil = prepareWait(context);
	return async (until) => {
		const { resultData, executionData } = runData(context)!;
		const output = [...takeNotes(context), toUser].join('\n\n');
		// Waking drops the node's last run, which could be that of a parallel call. It drops this one.
		resultData.runData[context.getNode().name].push({
			startTime: Date.now(),
			executionTime: 0,
			executionIndex: 0,
			source: [],
			// A chat or webhook that answers with the last node's item answers with this one.
			data: { main: [[{ json: { output } }]] },
		});
		if (context.isStreaming()) {
			await context.sendChunk('begin', 0);
			await context.sendChunk('item', 0, output);
			await context.sendChunk('end', 0);
		}
		// After a restart, n8n takes an agent that started and has no runs for one that crashed.
		for (const { node, metadata } of executionData!.nodeExecutionStack) {
			if (metadata?.nodeWasResumed) resultData.runData[node.name] ??= [];
		}
		await waitUntil(until);
	};
}

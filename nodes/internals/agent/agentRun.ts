import type { IExecuteFunctions } from 'n8n-workflow';
import { prepareParking, type Park } from '../parking';
import { runData } from '../runData';
import { repliedWith, takeNotes } from './agentReply';

/** Whether an agent of this execution has paused. Whoever wrote to it may have left since. */
export function hasPaused(context: object): boolean {
	return runData(context)?.executionData?.contextData.flow?.toolGuardPaused === true;
}

/** Pauses the agent inside this call, which n8n runs again when the execution wakes. */
export function preparePause(context: IExecuteFunctions, toUser: () => string): Park {
	return prepareParking(context, async () => {
		const { resultData, executionData } = runData(context)!;
		const output = [...takeNotes(context), toUser()].join('\n\n');
		// A chat with response nodes is sent `sendMessage` anew after each wake.
		const isNews = !hasPaused(context);
		context.getContext('flow').toolGuardPaused = true;
		// Waking drops the node's last run, which could be that of a parallel call. It drops this one.
		resultData.runData[context.getNode().name].push({
			startTime: Date.now(),
			executionTime: 0,
			executionIndex: 0,
			source: [],
			// A chat or webhook that answers with the last node's item answers with this one.
			data: { main: [[{ json: { output }, ...(isNews && { sendMessage: output }) }]] },
		});
		if (context.isStreaming()) {
			await context.sendChunk('begin', 0);
			await context.sendChunk('item', 0, output);
			await context.sendChunk('end', 0);
		}
		await repliedWith(context, true);
		// After a restart, n8n takes an agent that started and has no runs for one that crashed.
		for (const { node, metadata } of executionData!.nodeExecutionStack) {
			if (metadata?.nodeWasResumed) resultData.runData[node.name] ??= [];
		}
	});
}

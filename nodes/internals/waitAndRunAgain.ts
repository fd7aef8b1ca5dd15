import type { IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { queueOf } from './runData';

/**
 * n8n wakes a waiting node by skipping it: its input goes to the first output, and none of its code
 * runs. So the node waits with no input, and queues itself to run next with the real one. It then
 * reads the decisions from the store, after a time-out too, and its items keep their links.
 *
 * Should n8n stop honouring the queue, what wakes has no items, and so nothing can run.
 */
export function prepareWait(context: IExecuteFunctions): (until: Date) => Promise<void> {
	// That engine's executions have UUIDs. It has a queue that it never reads, and fails at the wait.
	if (/^[\da-f]{8}-/.test(context.getExecutionId())) {
		throw new ConfigurationError(
			"This node cannot wait on n8n's Engine 2.0",
			'Run the workflow on the default engine. Or have it answer pending, and add an Approval Inbox.',
		);
	}
	const queue = queueOf(context);
	return async (until) => {
		const waiting = context.getExecuteData();
		queue.unshift({ ...waiting, node: { ...waiting.node } });
		// Waking disables the node object, which other queued branches would otherwise share.
		waiting.node = { ...waiting.node };
		waiting.data = { main: [[]] };
		await context.putExecutionToWait(until);
	};
}

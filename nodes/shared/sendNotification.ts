import { NodeConnectionTypes } from 'n8n-workflow';
import type { Notification } from '../../core/approval/view';
import { ConfigurationError } from '../../core/errors';
import type { NodeContext } from './openGuard';
import { requiredWorkflow, runWorkflow } from './runWorkflow';

export interface Invocable {
	invoke(input: object): Promise<unknown>;
}

/** Sends through the workflow that the node names, or else through each of the connected nodes. */
export async function notificationSender(
	context: NodeContext,
	connected = async (): Promise<Invocable[]> =>
		[await context.getInputConnectionData(NodeConnectionTypes.AiTool, 0)].flat() as Invocable[],
): Promise<(message: Notification) => Promise<void>> {
	if (context.getNodeParameter('notifyWith', 0) === 'workflow') {
		const workflow = requiredWorkflow(context, 'notifyWorkflow', 'Notification Workflow');
		return async (message) => {
			await runWorkflow(context, workflow, { json: { ...message } });
		};
	}
	const nodes = (await connected()).filter(Boolean);
	if (nodes.length === 0) {
		throw new ConfigurationError(
			'Nobody can be told that a call needs approval',
			'Attach a node such as Send Email to Notify, or choose a workflow under Notify With.',
		);
	}
	return async (message) => {
		for (const node of nodes) await node.invoke({ ...message });
	};
}

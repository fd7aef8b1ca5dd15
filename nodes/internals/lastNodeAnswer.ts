import type { IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { isBaseNode, isGuardNode } from '../../n8n';
import { hooksOf } from './executionHooks';
import { isQueueMode } from './isQueueMode';
import { runData } from './runData';
import { workflowGraph } from './workflowGraph';

/**
 * A Webhook that answers with the last node reads only its first output, and so would answer a call
 * that worked with an error. Once the execution is saved, this node's other items are put there. In
 * queue mode the answer is made from what was saved, so there the set-up is refused.
 */
export function answerWebhookFromAnyOutput(context: IExecuteFunctions): void {
	if (!['webhook', 'manual'].includes(context.getMode())) return;
	const { nodes, connections } = workflowGraph(context);
	const ran = runData(context)?.resultData.runData ?? {};
	const webhook = nodes.find(
		(node) =>
			isBaseNode(node, 'webhook') &&
			node.name in ran &&
			node.parameters?.responseMode === 'lastNode',
	);
	if (!webhook || webhook.parameters?.responseData === 'noData') return;
	const hooks = hooksOf(context);
	if (hooks && !(isQueueMode(context) && context.getMode() === 'webhook')) {
		const { name } = context.getNode();
		hooks.handlers.workflowExecuteAfter.push(({ data: { resultData } }) => {
			const task = resultData.lastNodeExecuted === name && resultData.runData[name]?.at(-1);
			const [first, ...others] = (task && task.data?.main) || [];
			if (task && !first?.length && others.length > 0)
				task.data = { main: [others.flatMap((items) => items ?? [])] };
		});
		return;
	}
	const last = nodes.find(
		(node) =>
			isGuardNode(node, 'verifyResult', 'runToolCall') &&
			!connections[node.name]?.main?.[1]?.length,
	);
	if (!last) return;
	throw new ConfigurationError(
		`"${webhook.name}" would answer a call that worked with an error, as it reads only the first output of "${last.name}"`,
		`Connect every output of "${last.name}" to one more node, such as No Operation.`,
	);
}

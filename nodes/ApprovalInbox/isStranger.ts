import type { IExecuteFunctions } from 'n8n-workflow';
import { workflowPolicy, type Answer } from '../../core';
import { downstream, inputsOf, isGuardNode, type Outlet } from '../../n8n';
import { workflowGraph } from '../internals';

/** Whether calls come into this workflow other than by its inbox. If not, it exists to run other workflows' calls. */
function hasCallsOfItsOwn(context: IExecuteFunctions): boolean {
	const graph = workflowGraph(context);
	const afterInbox = downstream(
		graph,
		{ node: context.getNode().name, output: 1 },
		() => false,
	).map(({ name }) => name);
	const isFromInbox = ({ node: { name } }: Outlet): boolean =>
		name === context.getNode().name || afterInbox.includes(name);
	return graph.nodes.some(
		(node) =>
			isGuardNode(node, 'validateToolCall', 'guardTools') ||
			(isGuardNode(node, 'runToolCall') && !inputsOf(graph, node).every(isFromInbox)),
	);
}

/**
 * Workflows that leave Inbox Path alone all meet at one inbox. It serves their pages, but its own
 * actions were not built for the calls of a workflow that shares no policy with it.
 */
export function isStranger(context: IExecuteFunctions, { call }: Answer): boolean {
	const { policy = '' } = call;
	const own = workflowPolicy(context.getWorkflow().id ?? '');
	if (!policy.startsWith(workflowPolicy('')) || policy === own) return false;
	const namesIt = workflowGraph(context).nodes.some(({ parameters }) =>
		JSON.stringify(parameters ?? {}).includes(policy),
	);
	return !namesIt && hasCallsOfItsOwn(context);
}

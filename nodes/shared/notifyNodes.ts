import { asAttached, inputsOf, isGuardNode, type GraphNode } from '../../n8n';
import { savedNodes, workflowGraph } from '../internals';
import type { NodeContext } from './openGuard';
import { selectedWorkflow } from './runWorkflow';

/** The nodes on Notify that are turned on. */
export function notifyNodes(context: NodeContext): GraphNode[] {
	if (context.getNodeParameter('notifyWith', 0) === 'workflow') return [];
	const self = context.getNode();
	const graph = workflowGraph(context);
	return inputsOf(graph, self, 'ai_tool', isGuardNode(self, 'approvalGate') ? 0 : 2)
		.map(({ node }) => asAttached(graph, self, node))
		.filter(({ disabled }) => !disabled);
}

export function expressionsIn(value: unknown): string[] {
	if (typeof value === 'object' && value) return Object.values(value).flatMap(expressionsIn);
	return typeof value === 'string' && value.startsWith('=') ? [value] : [];
}

const reads = (expression: string, fields: string): boolean =>
	new RegExp(`\\$fromAI\\(\\s*['"\`](${fields})['"\`]`, 'i').test(expression);

const WITH_LINK = 'url|text|html';

/** How the nodes on Notify use a notification. */
export function notifyStyle(context: NodeContext): {
	oneChannel: boolean;
	impersonal: boolean;
	oneByOne: boolean;
} {
	const nodes = notifyNodes(context).map(({ parameters }) => expressionsIn(parameters));
	const all = nodes.flat();
	const isAddress = (one: string): boolean => reads(one, 'approver') && !reads(one, WITH_LINK);
	return {
		// Links go somewhere that does not depend on the approver.
		oneChannel: nodes.some(
			(own) => own.some((one) => reads(one, WITH_LINK)) && !own.some(isAddress),
		),
		// Every approver would be sent the very same message.
		impersonal:
			all.some((one) => reads(one, 'slackBlocks|approveData')) &&
			!all.some((one) => reads(one, `approver|${WITH_LINK}`)),
		oneByOne: all.some((one) => reads(one, 'slackBlocks|approveData')),
	};
}

/** Whether every approver's link goes to the same place. A workflow that hands its item on whole does not say. */
export async function sendsToOnePlace(context: NodeContext): Promise<boolean> {
	if (context.getNodeParameter('notifyWith', 0) !== 'workflow')
		return notifyStyle(context).oneChannel;
	const id = selectedWorkflow(context, 'notifyWorkflow');
	const nodes = ((id && (await savedNodes(id))) || []).filter(({ disabled }) => !disabled);
	const code = nodes.flatMap(({ parameters }) => [
		...expressionsIn(parameters),
		String(parameters.jsCode ?? parameters.pythonCode ?? ''),
	]);
	const has = (pattern: RegExp): boolean => code.some((text) => pattern.test(text));
	return has(new RegExp(`json\\.(${WITH_LINK})\\b`)) && !has(/\bapprover\b|[$.]json\b(?!\??[.[])/);
}

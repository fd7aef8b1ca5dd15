import type { NamedOn } from '../../core';
import { isGuardNode, type GraphNode } from '../../n8n';
import { savedNodes, workflowGraph } from '../internals';
import type { NodeContext } from './openGuard';

type Named = GraphNode & { id?: string };

const ASKING = ['approvalGate', 'guardTools', 'runToolCall', 'validateToolCall', 'policyCheck'];

function textsIn(value: unknown): string[] {
	if (typeof value === 'string') return [value];
	return typeof value === 'object' && value ? Object.values(value).flatMap(textsIn) : [];
}

function nodesThatName(nodes: Named[], person: string): Named[] {
	const escaped = person.replace(/[^\w\s]/g, (mark) => `\\${mark}`);
	const whole = new RegExp(`(?<![\\w.@+-])${escaped}(?![\\w@+-]|\\.\\w)`, 'i');
	return nodes.filter(
		(node) =>
			isGuardNode(node, ...ASKING) && textsIn(node.parameters).some((text) => whole.test(text)),
	);
}

/** The nodes that make someone an approver: this one if it names them, or else those with the registry. */
export function nodesNaming(context: NodeContext, person: string): string[] {
	const ids = person
		? nodesThatName(workflowGraph(context).nodes, person).flatMap(({ id }) => id ?? [])
		: [];
	const own = context.getNode().id;
	return ids.includes(own) ? [own] : ids;
}

/** Asks n8n once for each workflow. */
export function namesReader(): (where: NamedOn, person: string) => Promise<boolean> {
	const workflows = new Map<string, ReturnType<typeof savedNodes>>();
	return async ({ workflowId, nodeIds, testRun }, person) => {
		// The editor runs what is on the canvas, which may not have been saved.
		if (testRun) return true;
		if (!workflows.has(workflowId)) workflows.set(workflowId, savedNodes(workflowId));
		const nodes = await workflows.get(workflowId);
		if (!nodes) return true;
		const same = nodes.filter(({ id }) => nodeIds.includes(id));
		return nodesThatName(same.length > 0 ? same : nodes, person).length > 0;
	};
}

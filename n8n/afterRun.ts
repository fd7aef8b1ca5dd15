import { downstream, isGuardNode, type Graph, type GraphNode } from './graph';
import { isEffect, kindOf } from './nodeKind';

export const RUN_OUTPUT = 1;

function isLookup({ type, parameters }: GraphNode): boolean {
	const method = parameters?.method ?? 'GET';
	return type === 'n8n-nodes-base.httpRequest' && (method === 'GET' || method === 'HEAD');
}

/** The nodes between one output and Verify Result that are turned on. */
export function untilVerified(graph: Graph, node: string, output: number): GraphNode[] {
	const ends = (next: GraphNode): boolean => isGuardNode(next, 'verifyResult', 'validateToolCall');
	return downstream(graph, { node, output }, ends).filter(({ disabled }) => !disabled);
}

export function afterRun(graph: Graph, executeNode: string): GraphNode[] {
	return untilVerified(graph, executeNode, RUN_OUTPUT);
}

/** The nodes after Run that n8n would repeat under a single claim. */
export function retryingEffects(graph: Graph, executeNode: string): GraphNode[] {
	const first = graph.connections[executeNode]?.main?.[RUN_OUTPUT] ?? [];
	// The first node is the effect whatever its method. A later GET reads the state afterwards.
	const mayRetry = (node: GraphNode): boolean =>
		isLookup(node) && !first.some((to) => to.node === node.name);
	return afterRun(graph, executeNode).filter((node) => node.retryOnFail && !mayRetry(node));
}

/** The nodes after Run that would drop every claimed call but the first. */
export function firstItemOnly(graph: Graph, executeNode: string): GraphNode[] {
	return afterRun(graph, executeNode).filter(({ executeOnce }) => executeOnce);
}

/** The nodes after Run from which n8n would get to an effect, if it began there. */
export function upToEffect(graph: Graph, executeNode: string): GraphNode[] {
	const nodes = afterRun(graph, executeNode);
	const acting = nodes.filter(isEffect);
	// With no plain effect, any of them may be one.
	if (acting.length === 0) return nodes.filter((node) => kindOf(node) !== 'flow');
	const leadsToOne = ({ name }: GraphNode): boolean =>
		(graph.connections[name]?.main ?? []).some((_, output) =>
			untilVerified(graph, name, output).some((next) => acting.includes(next)),
		);
	return nodes.filter((node) => acting.includes(node) || leadsToOne(node));
}

export function stopsOnError({ onError, continueOnFail }: GraphNode): boolean {
	return !continueOnFail && (onError ?? 'stopWorkflow') === 'stopWorkflow';
}

/** Whether all that a node gives goes straight to Verify Result. */
export function feedsVerify(graph: Graph, { name }: GraphNode): boolean {
	const targets = graph.connections[name]?.main?.flatMap((some) => some ?? []) ?? [];
	const isVerify = ({ node }: { node: string }): boolean =>
		graph.nodes.some((to) => to.name === node && !to.disabled && isGuardNode(to, 'verifyResult'));
	return targets.length > 0 && targets.every(isVerify);
}

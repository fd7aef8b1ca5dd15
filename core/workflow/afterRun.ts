import { downstream, isGuardNode, type Graph, type GraphNode } from './graph';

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

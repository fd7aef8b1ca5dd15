/** A workflow as n8n exports it, as far as its wiring goes. */
export interface GraphNode {
	name: string;
	type: string;
	typeVersion?: number;
	parameters?: Record<string, unknown>;
	credentials?: Record<string, { id?: string | null }>;
	disabled?: boolean;
	retryOnFail?: boolean;
	executeOnce?: boolean;
	alwaysOutputData?: boolean;
	onError?: string;
	continueOnFail?: boolean;
	notes?: string;
}

export interface Graph {
	nodes: GraphNode[];
	/** By source node, connection type and output. */
	connections: Record<
		string,
		Record<string, Array<Array<{ node: string; index?: number }> | null>>
	>;
	settings?: { errorWorkflow?: string };
}

/** One output of a node. */
export interface Outlet {
	node: GraphNode;
	output: number;
}

/** The nodes that a call passes on the main path. */
export const GATES = [
	'validateToolCall',
	'policyCheck',
	'approvalGate',
	'approvalInboxTrigger',
	'idempotentExecute',
	'verifyResult',
];

/** Whatever the package was installed as: n8n puts its own prefix before a node's name. */
export function isGuardNode(node: Pick<GraphNode, 'type'>, ...names: string[]): boolean {
	return names.some(
		(name) => node.type === `n8n-nodes-tool-guard.${name}` || node.type === `CUSTOM.${name}`,
	);
}

/** The nodes that items from one output can reach, without entering a node that `stopAt` picks. */
export function downstream(
	graph: Graph,
	from: { node: string; output: number },
	stopAt: (node: GraphNode) => boolean,
): GraphNode[] {
	const byName = new Map(graph.nodes.map((node) => [node.name, node]));
	const reached = new Set<GraphNode>();
	const queue = [...(graph.connections[from.node]?.main?.[from.output] ?? [])];
	for (const { node: name } of queue) {
		const node = byName.get(name);
		if (!node || reached.has(node) || stopAt(node)) continue;
		reached.add(node);
		queue.push(...(graph.connections[name]?.main ?? []).flatMap((targets) => targets ?? []));
	}
	return [...reached];
}

/** The outputs that are connected straight to a node, or to one of its inputs. */
export function inputsOf(
	graph: Graph,
	target: GraphNode,
	type: string = 'main',
	input?: number,
): Outlet[] {
	const arrives = ({ node, index = 0 }: { node: string; index?: number }): boolean =>
		node === target.name && index === (input ?? index);
	return graph.nodes.flatMap((node) =>
		(graph.connections[node.name]?.[type] ?? []).flatMap((targets, output) =>
			targets?.some(arrives) ? [{ node, output }] : [],
		),
	);
}

/** The nearest outputs before a node, on each path, of the nodes that `pick` chooses. */
export function nearestBefore(
	graph: Graph,
	target: GraphNode,
	pick: (node: GraphNode) => boolean,
): Outlet[] {
	const found: Outlet[] = [];
	const passed = new Set([target]);
	for (const node of passed) {
		for (const outlet of inputsOf(graph, node)) {
			if (pick(outlet.node)) found.push(outlet);
			else passed.add(outlet.node);
		}
	}
	return found;
}

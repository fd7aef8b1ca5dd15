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

export function isOwnNode(node: Pick<GraphNode, 'type'>): boolean {
	return isGuardNode(node, node.type.split('.').at(-1)!);
}

interface Index {
	byName: Map<string, GraphNode>;
	own: GraphNode[];
	/** By the name of the node that they lead to, in the order of the nodes. */
	wires: Map<string, Array<Outlet & { type: string; input: number }>>;
}

/** A graph is not changed once it has been asked about. */
const indexes = new WeakMap<Graph, Index>();

function indexOf(graph: Graph): Index {
	const known = indexes.get(graph);
	if (known) return known;
	const index: Index = { byName: new Map(), own: [], wires: new Map() };
	for (const node of graph.nodes) {
		index.byName.set(node.name, node);
		if (isOwnNode(node)) index.own.push(node);
		for (const [type, outputs] of Object.entries(graph.connections[node.name] ?? {})) {
			for (const [output, targets] of outputs.entries()) {
				for (const { node: to, index: input = 0 } of targets ?? []) {
					const wire = { node, output, type, input };
					if (!index.wires.get(to)?.push(wire)) index.wires.set(to, [wire]);
				}
			}
		}
	}
	indexes.set(graph, index);
	return index;
}

export function nodeNamed(graph: Graph, name: string): GraphNode | undefined {
	return indexOf(graph).byName.get(name);
}

/** Those of this package. */
export function ownNodes(graph: Graph): GraphNode[] {
	return indexOf(graph).own;
}

/** The nodes that hang from one, by any wire but a main one. */
export function subNodesOf(graph: Graph, { name }: GraphNode): GraphNode[] {
	const wires = indexOf(graph).wires.get(name) ?? [];
	return wires.filter(({ type }) => type !== 'main').map(({ node }) => node);
}

/** The nodes that items from one output can reach, without entering a node that `stopAt` picks. */
export function downstream(
	graph: Graph,
	from: { node: string; output: number },
	stopAt: (node: GraphNode) => boolean,
): GraphNode[] {
	const { byName } = indexOf(graph);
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
	const wires = (indexOf(graph).wires.get(target.name) ?? []).filter(
		(wire) => wire.type === type && wire.input === (input ?? wire.input),
	);
	// One output may lead to several inputs of a node.
	return wires
		.filter(({ node, output }, i) => wires[i - 1]?.node !== node || wires[i - 1].output !== output)
		.map(({ node, output }) => ({ node, output }));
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

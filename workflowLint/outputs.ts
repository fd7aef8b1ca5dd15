import {
	downstream,
	isGuardNode,
	kindOf,
	nearestBefore,
	type Graph,
	type GraphNode,
	type Outlet,
} from '../n8n';

const OUTPUT_NAMES = {
	validateToolCall: ['Refused', 'Valid'],
	policyCheck: ['Refused', 'Allowed', 'Needs Approval'],
	approvalGate: ['Not Approved', 'Approved'],
	approvalInboxTrigger: ['Not Approved', 'Approved'],
	idempotentExecute: ['Refused', 'Run', 'Duplicate'],
	runToolCall: ['Not Done', 'Done', 'Try Again', 'No Call'],
	verifyResult: ['Not Confirmed', 'Confirmed'],
} as const;
const SUB_WORKFLOW_OUTPUTS = ['Refused', 'Not Confirmed', 'Confirmed'] as const;

export type GateName = keyof typeof OUTPUT_NAMES;
export type OutputName = (typeof OUTPUT_NAMES)[GateName][number];

/** Where items come from: a named output of a gate, or a model. */
export interface Source {
	node: GraphNode;
	output: OutputName | 'model';
}

export const REFUSALS: Array<Source['output']> = [
	'Refused',
	'Not Approved',
	'Not Confirmed',
	'Not Done',
	'No Call',
];

/** Which gate a node is, if it is one. */
export function gateOf(node: GraphNode): GateName | undefined {
	if (node.parameters?.operation === 'describeTools') return undefined;
	return (Object.keys(OUTPUT_NAMES) as GateName[]).find((name) => isGuardNode(node, name));
}

export function runsNextNodes(node: GraphNode): boolean {
	return gateOf(node) === 'idempotentExecute' && node.parameters?.mode !== 'subWorkflow';
}

function toSource({ node, output }: Outlet): Source {
	const gate = gateOf(node);
	if (!gate) return { node, output: 'model' };
	const inSubWorkflow = gate === 'idempotentExecute' && !runsNextNodes(node);
	const names = inSubWorkflow ? SUB_WORKFLOW_OUTPUTS : OUTPUT_NAMES[gate];
	// One more is n8n's error output, which permits nothing.
	return { node, output: names[output] ?? names[0] };
}

/** By the name of each node that they reach. Walking back from each would take quadratic time. */
function allSources(graph: Graph): Map<string, Source[]> {
	const isGate = (node: GraphNode): boolean => gateOf(node) !== undefined;
	const isPartOfTool = (node: GraphNode): boolean => {
		const gates = nearestBefore(graph, node, isGate).map(toSource);
		return gates.length > 0 && gates.every(({ output }) => output === 'Run');
	};
	const proposes = (node: GraphNode): boolean => kindOf(node) === 'model' && !isPartOfTool(node);
	const starts = new Set(graph.nodes.filter((node) => isGate(node) || proposes(node)));
	const found = new Map<string, Source[]>();
	for (const node of starts) {
		for (const output of (graph.connections[node.name]?.main ?? []).keys()) {
			const ends = new Set<GraphNode>();
			const endsAt = (next: GraphNode): boolean => starts.has(next) && Boolean(ends.add(next));
			const source = toSource({ node, output });
			for (const { name } of [...downstream(graph, { node: node.name, output }, endsAt), ...ends])
				if (!found.get(name)?.push(source)) found.set(name, [source]);
		}
	}
	return found;
}

const known = new WeakMap<Graph, Map<string, Source[]>>();

/** The nearest gate or model on each path into a node. A model after Run is part of the tool. */
export function sourcesOf(graph: Graph, { name }: GraphNode): Source[] {
	if (!known.has(graph)) known.set(graph, allSources(graph));
	return known.get(graph)!.get(name) ?? [];
}

export function describeSource({ node, output }: Source): string {
	return output === 'model' ? `the model in "${node.name}"` : `${output} of "${node.name}"`;
}

import {
	afterRun,
	downstream,
	inputsOf,
	isBaseNode,
	isEffect,
	kindOf,
	RUN_OUTPUT,
	serviceOf,
	type Graph,
	type GraphNode,
} from '../n8n';
import { reportsOutcome } from './checkEffects';
import { gateOf, runsNextNodes, sourcesOf } from './outputs';

/** An action that would be sent outside the one place where a gate covers it. */
export interface Misplaced {
	gate: GraphNode;
	node: GraphNode;
	/** It continues a sentence that starts with the node's name. */
	problem: string;
	fix: string;
}

function ancestors(
	graph: Graph,
	node: GraphNode,
	passes: (one: GraphNode) => boolean,
): GraphNode[] {
	const reached = new Set([node]);
	for (const one of reached)
		for (const input of inputsOf(graph, one)) if (passes(input.node)) reached.add(input.node);
	return [...reached].slice(1);
}

/** In its other modes, Merge gives an item only together with one that came through the gates. */
const handsOn = (node: GraphNode): boolean =>
	!gateOf(node) && !(isBaseNode(node, 'merge') && (node.parameters?.mode ?? 'append') !== 'append');

/** The nearest node before the gate from which items also get to `node`, past no gate. */
function forkTo(graph: Graph, node: GraphNode, gate: GraphNode): GraphNode | undefined {
	const own = new Set([...afterRun(graph, gate.name), gate]);
	const before = new Set(ancestors(graph, gate, () => true));
	return ancestors(graph, node, handsOn).find((one) => before.has(one) && !own.has(one));
}

function actionsOf(graph: Graph, gate: GraphNode): GraphNode[] {
	return gateOf(gate) === 'runToolCall'
		? inputsOf(graph, gate, 'ai_tool', 0).map(({ node }) => node)
		: afterRun(graph, gate.name).filter(isEffect);
}

function wiredAround(graph: Graph, gate: GraphNode): Misplaced[] {
	const untilEffect = downstream(graph, { node: gate.name, output: RUN_OUTPUT }, isEffect);
	const isFirst = (node: GraphNode): boolean =>
		inputsOf(graph, node).some((input) => input.node === gate || untilEffect.includes(input.node));
	return actionsOf(graph, gate).flatMap((node) => {
		const fork = isFirst(node) && forkTo(graph, node, gate);
		if (!fork) return [];
		return {
			gate,
			node,
			problem: `also gets items from "${fork.name}", around the gates, so it would act on calls that were refused`,
			fix: `Delete that wire, so that only Run of "${gate.name}" leads to it.`,
		};
	});
}

function copies(graph: Graph, gate: GraphNode): Misplaced[] {
	const actions = actionsOf(graph, gate).filter(({ disabled }) => !disabled);
	const services = new Map(actions.map((action) => [serviceOf(action), action]));
	const types = new Set(actions.map(({ type }) => type.replace(/Tool$/, '')));
	return graph.nodes.flatMap((node) => {
		const action =
			types.has(node.type) && kindOf(node) === 'write' && services.get(serviceOf(node));
		if (!action || reportsOutcome(graph, node)) return [];
		const outputs = sourcesOf(graph, node).map(({ output }) => output);
		if (outputs.includes('Run')) return [];
		const followsGate =
			outputs.some((output) => output === 'Done' || output === 'Confirmed') &&
			ancestors(graph, node, () => true).includes(gate);
		const isBeside = outputs.includes('model') && forkTo(graph, node, gate);
		// One that the gate comes after is an earlier step of the work.
		if (!followsGate && !(isBeside && !ancestors(graph, gate, () => true).includes(node)))
			return [];
		return {
			gate,
			node,
			problem: `sends to the same place as "${action.name}", which "${gate.name}" runs, so each call would be sent twice`,
			fix: `Delete "${node.name}".`,
		};
	});
}

function afterVerify(graph: Graph, gate: GraphNode): Misplaced[] {
	const isInert = (node: GraphNode): boolean => kindOf(node) === 'flow' || isBaseNode(node, 'set');
	if (!afterRun(graph, gate.name).every(isInert)) return [];
	return downstream(graph, { node: gate.name, output: RUN_OUTPUT }, () => false)
		.filter((node) => isEffect(node) && !reportsOutcome(graph, node))
		.filter((node) => sourcesOf(graph, node).some(({ output }) => output === 'Confirmed'))
		.map((node) => ({
			gate,
			node,
			problem: 'comes after Verify Result, which would have no result to check',
			fix: `Put it between Run of "${gate.name}" and Verify Result.`,
		}));
}

export function misplacedActions(graph: Graph): Misplaced[] {
	return graph.nodes.flatMap((gate) => {
		if (gate.disabled) return [];
		if (gateOf(gate) === 'runToolCall') return copies(graph, gate);
		const checks = runsNextNodes(gate) ? [wiredAround, copies, afterVerify] : [];
		return checks.flatMap((check) => check(graph, gate));
	});
}

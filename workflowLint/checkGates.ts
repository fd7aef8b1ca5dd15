import { downstream, isEffect, RUN_OUTPUT, type Graph, type GraphNode } from '../n8n';
import { misplacedActions } from './aroundGates';
import { finding, type NodeFinding } from './finding';
import {
	describeSource,
	gateOf,
	REFUSALS,
	runsNextNodes,
	sourcesOf,
	type GateName,
	type OutputName,
} from './outputs';

/** The outputs whose calls each gate admits. The first is the usual one. */
const ADMITS: Partial<Record<GateName, OutputName[]>> = {
	policyCheck: ['Valid', 'Allowed', 'Needs Approval'],
	approvalGate: ['Needs Approval', 'Allowed', 'Approved', 'Not Confirmed'],
	idempotentExecute: ['Allowed', 'Approved'],
	verifyResult: ['Run'],
};

/** None of this is unsafe, as the gate refuses such calls. But the workflow cannot work. */
function order(graph: Graph, node: GraphNode): NodeFinding[] {
	const admitted = ADMITS[gateOf(node)!];
	if (!admitted) return [];
	const advice = `It takes calls from ${admitted.join(' or ')}.`;
	const sources = sourcesOf(graph, node);
	if (sources.length === 0) return [finding('gate-order', node, `follows no gate. ${advice}`)];
	return sources
		.filter(({ output }) => !(admitted as string[]).includes(output))
		.map((source) =>
			finding(
				REFUSALS.includes(source.output) ? 'refusal-to-effect' : 'gate-order',
				node,
				`gets items from ${describeSource(source)}, and will refuse them. ${advice}`,
			),
		);
}

function reachesVerify(graph: Graph, { name }: GraphNode, output: number): boolean {
	return downstream(graph, { node: name, output }, () => false).some(isVerify);
}

function isVerify(node: GraphNode): boolean {
	return gateOf(node) === 'verifyResult';
}

function reportsErrors(graph: Graph, effect: GraphNode): boolean {
	const output = ['continueRegularOutput', 'continueErrorOutput'].indexOf(effect.onError ?? '');
	return output >= 0 && reachesVerify(graph, effect, output);
}

function verification(graph: Graph, execute: GraphNode): NodeFinding[] {
	if (!reachesVerify(graph, execute, RUN_OUTPUT)) {
		const problem = 'has no Verify Result after Run, so the outcome of each call stays unknown.';
		return [finding('unverified-effect', execute, problem)];
	}
	const problem =
		'does not send its errors to Verify Result, so one failed call fails the whole execution. Set On Error to "Continue (using error output)", and connect that output.';
	return downstream(graph, { node: execute.name, output: RUN_OUTPUT }, isVerify)
		.filter((node) => isEffect(node) && !reportsErrors(graph, node))
		.map((node) => finding('unverified-effect', node, problem));
}

export function checkGates(graph: Graph): NodeFinding[] {
	const misplaced = misplacedActions(graph).map(({ node, problem, fix }) =>
		finding('unguarded-effect', node, `${problem}. ${fix}`),
	);
	const ofGates = graph.nodes.filter(gateOf).flatMap((node) => {
		if (!node.disabled) {
			return [...order(graph, node), ...(runsNextNodes(node) ? verification(graph, node) : [])];
		}
		return finding('gate-order', node, 'is deactivated, so no call gets past it.');
	});
	return [...misplaced, ...ofGates];
}

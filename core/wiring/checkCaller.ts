import { valueAt } from '../path';
import { finding, type NodeFinding } from './finding';
import { isGuardNode, type Graph, type GraphNode } from './graph';
import { isModelData } from './modelData';
import { kindOf } from './nodeKind';
import { referencesIn, type Reference } from './references';

const CALLER_PARAMETERS = ['user', 'tenant', 'claims', 'callerDetails', 'options.refreshCaller'];

/** In a tool, n8n lays the model's arguments over the agent's input item. */
function readsToolInput(node: GraphNode, parameter: unknown): boolean {
	return (
		isGuardNode(node, 'guardTools') &&
		(/\$fromAI\(/i.test(JSON.stringify(parameter)) ||
			referencesIn(parameter).some((reference) => reference.node === undefined))
	);
}

function readsProposal({ parameters }: GraphNode, { node, path }: Reference): boolean {
	const field = String(valueAt(parameters as never, ['options', 'inputField']) ?? '').trim();
	return field !== '' && node === undefined && `${path.join('.')}.`.startsWith(`${field}.`);
}

export function checkCaller(graph: Graph): NodeFinding[] {
	const guards = graph.nodes.filter((node) => kindOf(node) === 'guard');
	return guards.flatMap((node) =>
		CALLER_PARAMETERS.flatMap((name) => {
			const parameter = valueAt(node.parameters as never, name.split('.')) ?? '';
			const fromModel =
				readsToolInput(node, parameter) ||
				referencesIn(parameter).some(
					(reference) =>
						readsProposal(node, reference) || isModelData(graph, node, reference, true),
				);
			const problem = `takes the caller (${name}) from what the model wrote. Name your trigger, as in $('Webhook').item.json.`;
			return fromModel ? finding('caller-from-model', node, problem) : [];
		}),
	);
}

import { valueAt } from '../core';
import {
	isAiNode,
	isBaseNode,
	isGuardNode,
	kindOf,
	nearestBefore,
	type Graph,
	type GraphNode,
} from '../n8n';
import { rowsAt } from './checkNames';
import { finding, type NodeFinding } from './finding';
import { isModelData } from './modelData';
import { referencesIn, type Reference } from './references';

const CALLER_PARAMETERS = ['user', 'tenant', 'claims', 'callerDetails', 'options.refreshCaller'];

/** The agents and MCP triggers at the top of a tool. Any other node stands for itself. */
function hostsOf(graph: Graph, node: GraphNode): GraphNode[] {
	const above = (tool: GraphNode): GraphNode[] => {
		const targets = graph.connections[tool.name]?.ai_tool?.[0] ?? [];
		return graph.nodes.filter(({ name }) => targets.some((to) => to.node === name));
	};
	const reached = new Set([node]);
	for (const tool of reached) for (const host of above(tool)) reached.add(host);
	return [...reached].filter((host) => above(host).length === 0);
}

/** In Guard Tools, `$json` is the agent's input item, or the MCP request. */
function readsModel(graph: Graph, node: GraphNode, reference: Reference): boolean {
	const isRequestBody = reference.node === undefined && reference.path[0] === 'body';
	return hostsOf(graph, node).some(
		(host) =>
			(isAiNode(host, 'mcpTrigger') && isRequestBody) || isModelData(graph, host, reference, true),
	);
}

function readsProposal({ parameters }: GraphNode, { node, path }: Reference): boolean {
	const field = String(valueAt(parameters as never, ['options', 'inputField']) ?? '').trim();
	return field !== '' && node === undefined && `${path.join('.')}.`.startsWith(`${field}.`);
}

function mapsUser({ parameters }: GraphNode): boolean {
	const paths = [['user'], ['claims'], ['callerDetails', 'user']];
	return paths.some((path) => valueAt(parameters as never, path));
}

/** A limit for each user, where nothing says who the user is. */
function oneCaller(graph: Graph, node: GraphNode): NodeFinding[] {
	if (!rowsAt(node, 'limits.limit').some(({ per = 'user' }) => per === 'user')) return [];
	const before = (from: GraphNode, pick: (one: GraphNode) => boolean): GraphNode[] =>
		nearestBefore(graph, from, pick).map((outlet) => outlet.node);
	const entries = isGuardNode(node, 'policyCheck')
		? before(node, (one) => isGuardNode(one, 'validateToolCall'))
		: [node];
	const webhook = entries
		.filter((entry) => !mapsUser(entry))
		.flatMap((entry) => hostsOf(graph, entry))
		.flatMap((host) => before(host, (one) => isBaseNode(one, 'webhook')))
		.find(({ parameters }) => !/jwt|n8n/.test(String(parameters?.authentication)));
	if (!webhook) return [];
	const problem = `has a limit for each user, but everyone who calls "${webhook.name}" counts as one user unless the request has a sessionId. Fill in User, or set For Each to "Value of a Field".`;
	return [finding('one-caller', node, problem)];
}

export function checkCaller(graph: Graph): NodeFinding[] {
	const guards = graph.nodes.filter((node) => kindOf(node) === 'guard');
	const fromModels = guards.flatMap((node) =>
		CALLER_PARAMETERS.flatMap((name) => {
			const parameter = valueAt(node.parameters as never, name.split('.')) ?? '';
			const fromModel =
				/\$fromAI\(/i.test(JSON.stringify(parameter)) ||
				referencesIn(parameter).some(
					(reference) => readsProposal(node, reference) || readsModel(graph, node, reference),
				);
			const problem = `takes the caller (${name}) from what the model wrote. Name your trigger, as in $('Webhook').item.json.`;
			return fromModel ? finding('caller-from-model', node, problem) : [];
		}),
	);
	return [...fromModels, ...guards.flatMap((node) => oneCaller(graph, node))];
}

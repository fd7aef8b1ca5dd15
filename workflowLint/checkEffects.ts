import {
	inputsOf,
	isBaseNode,
	isEffect,
	isGuardNode,
	kindOf,
	nearestBefore,
	ownNodes,
	retryingEffects,
	type Graph,
	type GraphNode,
} from '../n8n';
import { finding, type NodeFinding } from './finding';
import { isModelData } from './modelData';
import { describeSource, gateOf, REFUSALS, runsNextNodes, sourcesOf, type Source } from './outputs';
import { referencesIn } from './references';

const RECIPIENT =
	/^(to|sendTo|(to|b?cc)(Email|List|Recipients|Addresses)|b?cc|recipient\w*|(chat|channel|user|space|room)(Id)?|url)$/;
const OUTCOME_FIELDS = ['refusal', 'toolResult', 'result'];

function recipientsIn(parameter: unknown): unknown[] {
	if (typeof parameter !== 'object' || parameter === null) return [];
	return Object.entries(parameter).flatMap(([name, value]) =>
		RECIPIENT.test(name) ? [value] : recipientsIn(value),
	);
}

/** A message is a reply or an alert, unless the model says who gets it or it stands for the tool. */
function messageIsEffect(graph: Graph, node: GraphNode, { output }: Source): boolean {
	const recipients = referencesIn(recipientsIn(node.parameters));
	if (recipients.some((reference) => isModelData(graph, node, reference, true))) return true;
	const runsNothing = !ownNodes(graph).some((other) =>
		isGuardNode(other, 'idempotentExecute', 'runToolCall'),
	);
	return runsNothing && ['Valid', 'Allowed', 'Approved'].includes(output);
}

/** It logs or returns what a gate answered, directly or through the Set node before it. */
export function reportsOutcome(graph: Graph, node: GraphNode): boolean {
	const before = inputsOf(graph, node).map((input) => input.node);
	return [node, ...before.filter((other) => isBaseNode(other, 'set'))]
		.flatMap(({ parameters }) => referencesIn(parameters))
		.some(({ path }) => OUTCOME_FIELDS.includes(path[0]));
}

function unguarded(graph: Graph, node: GraphNode, sources: Source[]): NodeFinding[] {
	const isTheTool = sources.some(({ output }) => output === 'Run');
	return sources.flatMap((source) => {
		const { output } = source;
		if (['Run', 'Confirmed', 'Done', 'Try Again'].includes(output)) return [];
		const refused = output === 'Duplicate' || REFUSALS.includes(output);
		const harmless =
			kindOf(node) === 'message'
				? !messageIsEffect(graph, node, source)
				: refused && reportsOutcome(graph, node);
		if (harmless && !isTheTool) return [];
		const from = describeSource(source);
		return refused
			? finding('refusal-to-effect', node, `acts on items from ${from}. Connect it to Run only.`)
			: finding(
					'unguarded-effect',
					node,
					`can be reached from ${from} without Idempotent Execute. Put it after Run.`,
				);
	});
}

/** Only what left by Run is normalized, approved and, if an approver edited it, up to date. */
function staleArguments(graph: Graph, node: GraphNode): NodeFinding[] {
	const isStale = (source: GraphNode, [field]: string[]): boolean =>
		runsNextNodes(source)
			? field !== undefined && field !== 'toolCall'
			: !sourcesOf(graph, source).some(({ output }) => output === 'Run');
	const inputs = nearestBefore(graph, node, (other) => kindOf(other) !== 'flow');
	return referencesIn(node.parameters).flatMap((reference) => {
		const { node: name, path } = reference;
		const sources =
			name === undefined
				? inputs.map((input) => input.node).filter(runsNextNodes)
				: graph.nodes.filter((other) => other.name === name);
		if (!sources.some((source) => isStale(source, path))) return [];
		const place = name === undefined ? `the field "${path[0]}"` : `"${name}"`;
		const problem = `reads arguments from before Run, in ${place}, so they may not be the ones that were approved. Read toolCall.args from Idempotent Execute.`;
		return isModelData(graph, node, reference) ? finding('stale-arguments', node, problem) : [];
	});
}

/** The side effect of a sub-workflow that Idempotent Execute calls. */
function isCalledWithToolCall(graph: Graph, node: GraphNode): boolean {
	const isEntry = (other: GraphNode): boolean =>
		isBaseNode(other, 'executeWorkflowTrigger') || gateOf(other) !== undefined;
	return (
		nearestBefore(graph, node, isEntry).some((entry) => !gateOf(entry.node)) &&
		referencesIn(node.parameters).some(({ path }) => path[0] === 'toolCall')
	);
}

function retries(graph: Graph): NodeFinding[] {
	const afterRun = graph.nodes
		.filter(runsNextNodes)
		.flatMap(({ name }) => retryingEffects(graph, name));
	const called = graph.nodes.filter(
		(node) => node.retryOnFail && kindOf(node) === 'write' && isCalledWithToolCall(graph, node),
	);
	return [...afterRun, ...called].map(retryFinding);
}

export function retryFinding(node: GraphNode): NodeFinding {
	const problem = 'has Retry On Fail on, so it could repeat the effect. Turn it off in Settings.';
	return finding('retry-on-fail', node, problem);
}

export function checkEffects(graph: Graph): NodeFinding[] {
	const perNode = graph.nodes.flatMap((node) => {
		if (!isEffect(node) && kindOf(node) !== 'transform') return [];
		const sources = sourcesOf(graph, node);
		return [
			...(isEffect(node) ? unguarded(graph, node, sources) : []),
			...(sources.some(({ output }) => output === 'Run') ? staleArguments(graph, node) : []),
		];
	});
	return [...perNode, ...retries(graph)];
}

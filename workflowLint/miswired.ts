import { GUARD_FIELDS } from '../core';
import {
	afterRun,
	asksPolicyEngine,
	downstream,
	inputsOf,
	isBaseNode,
	isEffect,
	kindOf,
	serviceOf,
	type Graph,
	type GraphNode,
} from '../n8n';
import { misplacedActions } from './aroundGates';
import { reportsOutcome } from './checkEffects';
import { waiverOf } from './finding';
import { isModelData } from './modelData';
import { describeSource, gateOf, REFUSALS, runsNextNodes, sourcesOf, type Source } from './outputs';
import { referencesIn } from './references';

/** A side effect that a call could reach without passing Run. */
export interface Miswiring {
	/** The gate that it hangs on. */
	gate: GraphNode;
	node: GraphNode;
	problem: string;
	fix: string;
}

const PERMITS: Array<Source['output']> = ['Run', 'Confirmed', 'Done', 'Try Again', 'model'];
const ADDRESSEE = /^(to|sendTo|(to|b?cc)(Email|List|Recipients|Addresses)|b?cc|recipient\w*)$/;

const after = (graph: Graph, { name }: GraphNode): GraphNode[] =>
	(graph.connections[name]?.main ?? []).flatMap((_, output) =>
		downstream(graph, { node: name, output }, () => false),
	);

const isRefusal = ({ output }: Source): boolean =>
	output === 'Duplicate' || REFUSALS.includes(output);

/** The nodes that are the tools' effects, where the workflow runs any behind a gate. */
function guardedEffects(graph: Graph): GraphNode[] {
	return graph.nodes.flatMap((node) => {
		if (runsNextNodes(node))
			return afterRun(graph, node.name).filter((next) => kindOf(next) !== 'flow');
		if (gateOf(node) === 'runToolCall')
			return inputsOf(graph, node, 'ai_tool', 0).map((tool) => tool.node);
		return gateOf(node) === 'idempotentExecute' ? [node] : [];
	});
}

/** It picks values out of what the model wrote. One that takes the whole item may be a log. */
function readsProposal(graph: Graph, node: GraphNode, parameter: unknown): boolean {
	return referencesIn(parameter).some((reference) => {
		const { node: named, path } = reference;
		const isWhole = path.length === 0 || path.join() === 'toolCall';
		return (named !== undefined || !isWhole) && isModelData(graph, node, reference);
	});
}

function addressees(parameter: unknown): unknown[] {
	if (typeof parameter !== 'object' || parameter === null) return [];
	return Object.entries(parameter).flatMap(([name, value]) =>
		ADDRESSEE.test(name) ? [value] : addressees(value),
	);
}

/** It names the call, as by its tool or its trace, and takes none of its arguments. */
function namesCall({ parameters }: GraphNode): boolean {
	return referencesIn(parameters).some(
		({ path }) => GUARD_FIELDS.includes(path[0]) && path.length > 1 && !/^arg/.test(path[1]),
	);
}

/** Many services take a question by POST, and a sub-workflow may only read. */
function feedsFacts(graph: Graph, node: GraphNode): boolean {
	const hasFacts = ({ parameters }: GraphNode): boolean =>
		JSON.stringify(parameters?.facts ?? {}).includes('"name"');
	return after(graph, node).some((next) => gateOf(next) && hasFacts(next));
}

/**
 * Lint reports whatever may be an effect. A run is stopped only for what cannot well be a log, a
 * reply, an alert or a lookup.
 */
function isTheTool(graph: Graph, node: GraphNode, source: Source, guarded: GraphNode[]): boolean {
	const isMessage = kindOf(node) === 'message';
	if (guarded.includes(node)) return true;
	if (isMessage && readsProposal(graph, node, addressees(node.parameters))) return true;
	const proposed = readsProposal(graph, node, node.parameters);
	if (!isMessage && guarded.some((effect) => serviceOf(effect) === serviceOf(node))) {
		if (!reportsOutcome(graph, node) && isBaseNode(node, 'httpRequest')) return true;
	}
	if (isRefusal(source) && reportsOutcome(graph, node)) return false;
	if (namesCall(node) && !proposed) return false;
	if (guarded.length > 0) return !isMessage && proposed && !feedsFacts(graph, node);
	if (!isRefusal(source)) return !isMessage || source.output !== 'Needs Approval';
	// A gate that is added on a wire gets that wire on its first output, and has no other.
	const outputs = graph.connections[source.node.name]?.main ?? [];
	const isOnlyWire = outputs.slice(1).every((targets) => !targets?.length);
	return isMessage ? isOnlyWire && proposed : isOnlyWire || proposed;
}

function fixFor(node: GraphNode, source: Source, rule: string): string {
	const move =
		gateOf(source.node) === 'runToolCall'
			? 'Remove that wire. Attach the action to Tools, and connect what comes after it to Done.'
			: `Remove that wire, and connect "${node.name}" only to the Run output of an Idempotent Execute. Or replace the gates with Run Tool Call, and attach the action to it.`;
	return `${move} If "${node.name}" only logs or alerts, write this in its Notes, under Settings: tool-guard: allow ${rule}: it only logs`;
}

/** An address that looks like a policy engine's is a lookup only where a gate gets its answer. */
function mayAct(graph: Graph, node: GraphNode): boolean {
	return isEffect(node) || (asksPolicyEngine(node) && !after(graph, node).some(gateOf));
}

function onWrongOutput(graph: Graph): Miswiring[] {
	const guarded = guardedEffects(graph);
	return graph.nodes
		.filter((node) => mayAct(graph, node))
		.flatMap((node) =>
			sourcesOf(graph, node)
				.filter(({ output }) => !PERMITS.includes(output))
				.flatMap((source) => {
					const rule = isRefusal(source) ? 'refusal-to-effect' : 'unguarded-effect';
					if (waiverOf(node, rule) || !isTheTool(graph, node, source, guarded)) return [];
					const calls = isRefusal(source) ? 'must not run' : 'have not passed every check';
					return {
						gate: source.node,
						node,
						problem: `"${node.name}" is wired to ${describeSource(source)}, so it would act on calls that ${calls}`,
						fix: fixFor(node, source, rule),
					};
				}),
		);
}

export function miswirings(graph: Graph): Miswiring[] {
	const misplaced = misplacedActions(graph)
		.filter(({ node }) => !waiverOf(node, 'unguarded-effect'))
		.map(({ gate, node, problem, fix }) => ({
			gate,
			node,
			problem: `"${node.name}" ${problem}`,
			fix: `${fix} If it is meant so, write this in its Notes, under Settings: tool-guard: allow unguarded-effect: it is another action`,
		}));
	return [...onWrongOutput(graph), ...misplaced];
}

/** By the wiring of one execution, which each of its gates asks about. */
const known = new WeakMap<Graph['connections'], Miswiring[]>();

export function miswiringsOf(graph: Graph): Miswiring[] {
	if (!known.has(graph.connections)) known.set(graph.connections, miswirings(graph));
	return known.get(graph.connections)!;
}

/** Those on a gate, or on any that its calls go on to. */
export function miswiringsFrom(graph: Graph, name: string): Miswiring[] {
	const gate = graph.nodes.find((node) => node.name === name)!;
	const reaches = (found: Miswiring): boolean =>
		[gate, ...after(graph, gate)].some((node) => node.name === found.gate.name);
	return miswiringsOf(graph).filter(reaches);
}

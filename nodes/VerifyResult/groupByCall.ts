import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, didYouMean, giveWay, type NodeAnswer, type Run } from '../../core';
import { kindOf, untilVerified } from '../../n8n';
import { respondingNode } from '../../n8n/answers';
import { workflowGraph, type Ancestor } from '../internals';
import { NodeRuns, type NodeRun, type RunItem } from '../shared/NodeRuns';
import type { Routed } from '../shared/routeAnswers';
import { mayHaveEffect } from './mayHaveEffect';
import { ownFields } from './ownFields';

/** All that the nodes after Run did with one call. */
export interface Group {
	/** Absent for an item that did not come from Run. */
	call?: RunItem;
	/** The input items that belong to it. None, if the side effect gave no item for it. */
	from: number[];
	leftBy?: Routed['leftBy'];
	/** Nearest first. */
	effects: Set<NodeRun>;
	results: Set<NodeRun>;
	/** A node gave nothing for it, so a later one that may act never got it. */
	cutShort?: boolean;
}

export function resultNodeOf(context: IExecuteFunctions): string {
	const name = String(context.getNodeParameter('options.resultNode', 0, '')).trim();
	const parents = context.getParentNodes(context.getNode().name).map((parent) => parent.name);
	if (!name || parents.includes(name)) return name;
	throw new ConfigurationError(
		`No node named "${name}" comes before this one`,
		`Correct Result From Node.${didYouMean(name, parents)}`,
	);
}

export async function groupByCall(
	context: IExecuteFunctions,
	resultNode: string,
): Promise<Group[]> {
	const nodeRuns = new NodeRuns(context, ['idempotentExecute']);
	const groups = new Map<INodeExecutionData, Group>();
	const groupOf = (key: INodeExecutionData, call?: RunItem): Group => {
		const group = groups.get(key) ?? {
			call,
			from: [],
			leftBy: nodeRuns.leftBy.get(key),
			effects: new Set(),
			results: new Set(),
		};
		groups.set(key, group);
		return group;
	};

	/** `runs` are those on the way back from the call's last item, the nearest first. */
	const addWay = (call: RunItem, runs: NodeRun[]): Group => {
		const group = groupOf(call, call);
		// An error may come straight from another node than the one that is named.
		const named = runs.filter(({ node }) => node.name === resultNode);
		for (const run of named.length > 0 ? named : runs.slice(0, 1)) {
			if (run.items.has(call)) group.results.add(run);
		}
		for (const run of runs)
			if (mayHaveEffect(run.node) && run.items.has(call)) group.effects.add(run);
		return group;
	};
	const runsOn = (path: Ancestor[]): NodeRun[] => path.map((at) => nodeRuns.of(at));

	const emptied = nodeRuns.emptied();
	const seen = new Set(emptied ? [emptied] : []);
	for (const [index, item] of emptied ? [] : context.getInputData().entries()) {
		await giveWay();
		const { calls, path } = nodeRuns.trace(index);
		const runs = runsOn(path);
		// The error of a whole batch is linked to no call. Each of its calls is told instead.
		if (calls.length === 0 && !runs.some(({ undone }) => undone)) groupOf(item).from.push(index);
		for (const call of calls) addWay(call, runs).from.push(index);
		for (const run of runs) if (kindOf(run.node) !== 'flow') seen.add(run);
	}

	const graph = workflowGraph(context);
	for (const run of seen) {
		const later = run.dropped.size > 0 ? untilVerified(graph, run.node.name, 0) : [];
		for (const [call, path] of run.dropped) {
			if (groups.has(call)) continue;
			addWay(call, [run, ...runsOn(path)]).cutShort = later.some(mayHaveEffect);
		}
	}
	return [...groups.values()];
}

export function resultItems({ call, results }: Group): INodeExecutionData[] {
	return [...results].flatMap(({ items }) => items.get(call!) ?? []);
}

function effectStep(
	{ node, items, skipped, requests, undone }: NodeRun,
	call: RunItem,
): NodeAnswer {
	const given = items.get(call)!.map((item) => ownFields(item, call.json));
	// A node that ran and handed the call on, as a Code node may, has not failed.
	return {
		node: respondingNode(node),
		...requests,
		undone,
		items: given.map((json) => (json.toolCall && !skipped ? {} : json)),
	};
}

export function runOf(group: Group): Run {
	const { effects, results } = group;
	const call = group.call!;
	// With no node between Run and this one, the call is its own answer.
	const items = results.size > 0 ? resultItems(group) : [call];
	const [first] = results;
	return {
		result: {
			node: respondingNode(first?.node),
			...first?.requests,
			undone: first?.undone,
			items: items.map((item) => ownFields(item, call.json)),
		},
		effects: [...effects]
			.filter((run) => !results.has(run))
			.map((run) => effectStep(run, call))
			.reverse(),
		resultMayHaveEffect: [...results].some((run) => effects.has(run)),
		cutShort: group.cutShort,
		shared: [...results].some(({ shared }) => shared.has(call)),
	};
}

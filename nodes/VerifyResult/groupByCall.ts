import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../core/errors';
import { didYouMean } from '../../core/nearest';
import type { Run, Step } from '../../core/result/classifyRun';
import { mayHaveEffect } from './mayHaveEffect';
import { NodeRuns, type NodeRun, type RunItem } from './NodeRuns';
import { ownFields } from './ownFields';

/** All that the nodes after Run did with one call. */
export interface Group {
	/** Absent for an item that did not come from Run. */
	call?: RunItem;
	/** The input items that belong to it. None, if the side effect gave no item for it. */
	from: number[];
	/** Nearest first. */
	effects: Set<NodeRun>;
	results: Set<NodeRun>;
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

export function groupByCall(context: IExecuteFunctions, resultNode: string): Group[] {
	const nodeRuns = new NodeRuns(context);
	const groups = new Map<INodeExecutionData, Group>();
	const groupOf = (key: INodeExecutionData, call?: RunItem): Group => {
		const group = groups.get(key) ?? { call, from: [], effects: new Set(), results: new Set() };
		groups.set(key, group);
		return group;
	};

	for (const [index, item] of context.getInputData().entries()) {
		const { calls, path } = nodeRuns.trace(index);
		if (calls.length === 0) groupOf(item).from.push(index);
		// An error may come straight from another node than the one that is named.
		const named = path.filter(({ node }) => node === resultNode);
		const results = (named.length > 0 ? named : path.slice(0, 1)).map((at) => nodeRuns.of(at));
		const effects = path
			.filter(({ node }) => mayHaveEffect(nodeRuns.nodes.get(node)!))
			.map((at) => nodeRuns.of(at));
		for (const call of calls) {
			const group = groupOf(call, call);
			group.from.push(index);
			for (const run of results) if (run.items.has(call)) group.results.add(run);
			for (const run of effects) if (run.items.has(call)) group.effects.add(run);
		}
	}

	const seen = new Set(
		[...groups.values()].flatMap(({ effects, results }) => [...effects, ...results]),
	);
	for (const run of seen) {
		for (const [call, items] of run.items) {
			if (items.length === 0 && !groups.has(call)) groupOf(call, call).results.add(run);
		}
	}
	return [...groups.values()];
}

export function resultItems({ call, results }: Group): INodeExecutionData[] {
	return [...results].flatMap(({ items }) => items.get(call!) ?? []);
}

function effectStep({ node, items, skipped }: NodeRun, call: RunItem): Step {
	const given = items.get(call)!.map((item) => ownFields(item, call.json));
	// A node that ran and handed the call on, as a Code node may, has not failed.
	return { node: node.name, items: given.map((json) => (json.toolCall && !skipped ? {} : json)) };
}

export function runOf(group: Group): Run {
	const { effects, results } = group;
	const call = group.call!;
	// With no node between Run and this one, the call is its own answer.
	const items = results.size > 0 ? resultItems(group) : [call];
	const [first] = results;
	return {
		result: {
			node: first?.node.name ?? '',
			items: items.map((item) => ownFields(item, call.json)),
		},
		effects: [...effects]
			.filter((run) => !results.has(run))
			.map((run) => effectStep(run, call))
			.reverse(),
		resultMayHaveEffect: [...results].some((run) => effects.has(run)),
		shared: [...results].some(({ shared }) => shared.has(call)),
	};
}

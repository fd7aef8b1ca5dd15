import { isDeepStrictEqual } from 'node:util';
import type { IExecuteFunctions } from 'n8n-workflow';
import {
	admit,
	advance,
	ambiguousLookup,
	droppedBy,
	giveWay,
	isObject,
	mapInSlices,
	type Answer,
	type Gate,
	type GuardContext,
	type HostUntil,
	type RefusalWithReasons,
	type Step,
} from '../../core';
import { GATES, kindOf } from '../../n8n';
import { linkedAncestors } from '../internals';
import { NodeRuns } from './NodeRuns';
import type { Routed } from './routeAnswers';

/** One call at a gate, however many items the nodes before it made of it. */
export interface Arrival extends Omit<Routed, 'answer'> {
	toolCall: unknown;
	mishap?: RefusalWithReasons;
}

/** A lookup replaces the item, so its call is on the nearest item before it that has one. */
function toolCallOf(context: IExecuteFunctions, itemIndex: number): unknown {
	const found = linkedAncestors(context, itemIndex, ({ item }) => item.json.toolCall !== undefined);
	return found.length === 1 ? found[0].item.json.toolCall : undefined;
}

const sealOf = (toolCall: unknown): unknown => (isObject(toolCall) ? toolCall.seal : undefined);

/** The calls for which a lookup gave no item. Each is reported by the first gate that sees it. */
async function droppedCalls(
	context: IExecuteFunctions,
	nodeRuns: NodeRuns,
	indexes: number[],
): Promise<Arrival[]> {
	const emptied = nodeRuns.emptied();
	const runs = new Set(emptied ? [emptied] : []);
	await mapInSlices(indexes, (index) => {
		for (const at of nodeRuns.trace(index).path) runs.add(nodeRuns.of(at));
	});
	return [...runs].flatMap(({ id, node, dropped }) => {
		if (dropped.size === 0 || kindOf(node) === 'flow') return [];
		const reported: Record<string, boolean> = (context.getContext('flow').toolGuardDropped ??= {});
		if (reported[id]) return [];
		reported[id] = true;
		const mishap = droppedBy(node.name);
		const calls = [...dropped.keys()].filter(({ json }) => sealOf(json.toolCall));
		return calls.map((item) => ({
			toolCall: item.json.toolCall,
			item,
			from: [],
			leftBy: nodeRuns.leftBy.get(item),
			mishap,
		}));
	});
}

/**
 * The calls on these input items. Several items of one call are ambiguous, unless they are equal or
 * `factsOf` reads the same from each, as when a fact is mapped to all the rows.
 */
export async function arrivals(
	context: IExecuteFunctions,
	factsOf?: (index: number) => object,
	indexes: number[] = [...context.getInputData().keys()],
): Promise<Arrival[]> {
	const items = context.getInputData();
	const nodeRuns = new NodeRuns(context, GATES);
	const present = nodeRuns.emptied() ? [] : indexes;
	const bySeal = new Map<unknown, Arrival>();
	for (const index of present) {
		await giveWay();
		const item = items[index];
		const toolCall = item.json.toolCall ?? toolCallOf(context, index);
		const first = bySeal.get(sealOf(toolCall));
		if (!first) {
			bySeal.set(sealOf(toolCall) ?? item, { toolCall, item, from: [index] });
			continue;
		}
		const facts = factsOf?.(index) ?? {};
		const same =
			Object.keys(facts).length > 0
				? isDeepStrictEqual(facts, factsOf!(first.from[0]))
				: isDeepStrictEqual(item.json, first.item.json);
		first.from.push(index);
		if (!same) first.mishap = ambiguousLookup(context.getInputSourceData().previousNode);
	}
	const dropped = await droppedCalls(context, nodeRuns, present);
	return [...bySeal.values(), ...dropped.filter(({ toolCall }) => !bySeal.has(sealOf(toolCall)))];
}

/** The call of each arrival, or the refusal of one that may not enter this gate. */
export async function admitArrivals(
	guard: GuardContext,
	gate: Gate,
	arrived: Arrival[],
): Promise<Answer[]> {
	const toolCalls = arrived.map(({ toolCall }) => toolCall);
	return await admit(
		guard,
		gate,
		toolCalls,
		arrived.map(({ mishap }) => mishap),
	);
}

/** Takes the arrivals through steps at which none waits. */
export async function throughGate<From extends Step, Until extends Step = From>(
	guard: GuardContext,
	host: HostUntil<Until>,
	arrived: Arrival[],
	from: From,
	until?: Until,
	ended: Record<number, Answer> = {},
): Promise<Routed[]> {
	const admitted = Object.assign(await admitArrivals(guard, from, arrived), ended);
	const answers = (await advance(guard, host, admitted, {
		from,
		until: (until ?? from) as Until,
	})) as Answer[];
	return arrived.map((arrival, i) => ({ ...arrival, answer: answers[i] }));
}

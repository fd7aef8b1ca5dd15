import type { IExecuteFunctions, INodeExecutionData, ISourceData, ITaskData } from 'n8n-workflow';
import type { Verdict } from '../../core/agent';
import { isGuardNode, type GraphNode } from '../../n8n';
import { undoneTogether } from '../../n8n/answers';
import { ownFields } from '../VerifyResult/ownFields';
import {
	linkedAncestors,
	requestsOf,
	runData,
	workflowGraph,
	type Ancestor,
	type NodeRequests,
} from '../internals';

/** The item that left a gate. A result cannot name its own call, so this stands for it. */
export type RunItem = INodeExecutionData;

/** One run of one node after a gate. */
export interface NodeRun {
	id: string;
	node: GraphNode;
	/** It is off or it threw, so n8n passed its input on. */
	skipped: boolean;
	requests?: NodeRequests;
	/** What became of its other calls, if one call's failure undid them. */
	undone?: Verdict;
	/** What it gave for each call that it was given, errors included. */
	items: Map<RunItem, INodeExecutionData[]>;
	/** The calls that it was given and gave nothing for, each with its way there. */
	dropped: Map<RunItem, Ancestor[]>;
	/** The calls that have an item in common with another. */
	shared: Set<RunItem>;
}

/** What Always Output Data makes up when the first output is empty, even if every item failed. */
function isPlaceholder({ json, binary, pairedItem }: INodeExecutionData): boolean {
	return Array.isArray(pairedItem) && !binary && Object.keys(json).length === 0;
}

/** Reads, from n8n's record of the execution, what each node did with each call. */
export class NodeRuns {
	readonly nodes: Map<string, GraphNode>;
	/** Where each call that has been traced left its gate. */
	readonly leftBy = new Map<RunItem, [index: number, output: ISourceData]>();
	readonly #read = new Map<string, NodeRun>();

	constructor(
		private readonly context: IExecuteFunctions,
		/** The nodes whose items stand for calls. */
		private readonly gates: string[],
	) {
		this.nodes = new Map(workflowGraph(context).nodes.map((node) => [node.name, node]));
	}

	/** An item's calls, and the items on the way back to them. It stops at a gate, also in a loop. */
	trace(index: number, from?: ISourceData): { calls: RunItem[]; path: Ancestor[] } {
		const path: Ancestor[] = [];
		const isRun = (ancestor: Ancestor): boolean => {
			const found = isGuardNode(this.nodes.get(ancestor.node)!, ...this.gates);
			if (!found) path.push(ancestor);
			return found;
		};
		const found = linkedAncestors(this.context, index, isRun, from);
		for (const { item, index: at, source } of found) this.leftBy.set(item, [at, source]);
		return { calls: found.map(({ item }) => item), path };
	}

	/** The node before this one, if it gave no item at all and this one was woken to report that. */
	emptied(): NodeRun | undefined {
		const source = this.context.getExecuteData().source?.main?.[0];
		const task = source && runData(this.context)?.resultData.runData[source.previousNode];
		const outputs = task?.[source!.previousNodeRun ?? 0]?.data?.main;
		return outputs?.every((items) => !items?.length) ? this.of({ source: source! }) : undefined;
	}

	/** The run that an item on a path came from. */
	of({ source }: Pick<Ancestor, 'source'>): NodeRun {
		const node = this.nodes.get(source.previousNode)!;
		// The outputs of a node such as Switch are other routes. An error output is not.
		const output = node.onError === 'continueErrorOutput' ? -1 : (source.previousNodeOutput ?? 0);
		const id = JSON.stringify([node.name, source.previousNodeRun ?? 0, output]);
		if (!this.#read.has(id)) this.#read.set(id, { id, node, ...this.#sort(source, node, output) });
		return this.#read.get(id)!;
	}

	#task({ previousNode, previousNodeRun = 0 }: ISourceData): ITaskData {
		return runData(this.context)!.resultData.runData[previousNode][previousNodeRun];
	}

	*#itemsAt(
		source: ISourceData,
	): Generator<{ item: INodeExecutionData; calls: RunItem[]; path: Ancestor[] }> {
		const items = this.#task(source).data?.main?.[source.previousNodeOutput ?? 0] ?? [];
		for (const [index, item] of items.entries()) {
			yield { item, ...this.trace(index, source) };
		}
	}

	#sort(source: ISourceData, node: GraphNode, only: number): Omit<NodeRun, 'id' | 'node'> {
		const task = this.#task(source);
		const items: NodeRun['items'] = new Map();
		const shared = new Set<RunItem>();
		const elsewhere = new Set<RunItem>();
		const dropped: NodeRun['dropped'] = new Map();
		let allLinked = true;
		for (const previousNodeOutput of task.data!.main.keys()) {
			for (const { item, calls } of this.#itemsAt({ ...source, previousNodeOutput })) {
				allLinked &&= calls.length > 0;
				for (const call of isPlaceholder(item) ? [] : calls) {
					if (only >= 0 && only !== previousNodeOutput) elsewhere.add(call);
					else if (!items.get(call)?.push(item)) items.set(call, [item]);
					if (calls.length > 1) shared.add(call);
				}
			}
		}
		const undone = undoneTogether(node, () =>
			task.data!.main.flatMap((output) => output ?? []).map((item) => ownFields(item, {})),
		);
		// A node with several inputs, such as Merge, drops items by design.
		const [input] = task.source.length === 1 ? task.source : [];
		for (const { calls, path } of input && (allLinked || undone) ? this.#itemsAt(input) : []) {
			for (const call of calls.filter((one) => !items.has(one) && !elsewhere.has(one))) {
				items.set(call, []);
				dropped.set(call, path);
			}
		}
		const skipped = node.disabled === true || task.error !== undefined;
		const requests = requestsOf(this.context, node.name, source.previousNodeRun ?? 0);
		return { skipped, items, dropped, shared, requests, undone };
	}
}

import type { IExecuteFunctions, INodeExecutionData, ISourceData, ITaskData } from 'n8n-workflow';
import { isGuardNode, type GraphNode } from '../../core/wiring/graph';
import { linkedAncestors, runData, type Ancestor } from '../shared/internals/runData';
import { workflowGraph } from '../shared/internals/workflowGraph';

/** The item that left Run. A result cannot name its own call, so this stands for it. */
export type RunItem = INodeExecutionData;

/** One run of one node after Idempotent Execute. */
export interface NodeRun {
	id: string;
	node: GraphNode;
	/** It is off or it threw, so n8n passed its input on. */
	skipped: boolean;
	/** What it gave for each call that it was given, errors included. */
	items: Map<RunItem, INodeExecutionData[]>;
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
	readonly #read = new Map<string, NodeRun>();

	constructor(private readonly context: IExecuteFunctions) {
		this.nodes = new Map(workflowGraph(context).nodes.map((node) => [node.name, node]));
	}

	/** An item's calls, and the items on the way back to them. It stops at Run, also in a loop. */
	trace(index: number, from?: ISourceData): { calls: RunItem[]; path: Ancestor[] } {
		const path: Ancestor[] = [];
		const isRun = (ancestor: Ancestor): boolean => {
			const found = isGuardNode(this.nodes.get(ancestor.node)!, 'idempotentExecute');
			if (!found) path.push(ancestor);
			return found;
		};
		const calls = linkedAncestors(this.context, index, isRun, from).map(({ item }) => item);
		return { calls, path };
	}

	/** The run that an item on a path came from. */
	of({ source }: Ancestor): NodeRun {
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

	*#itemsAt(source: ISourceData): Generator<{ item: INodeExecutionData; calls: RunItem[] }> {
		const items = this.#task(source).data?.main?.[source.previousNodeOutput ?? 0] ?? [];
		for (const [index, item] of items.entries()) {
			yield { item, calls: this.trace(index, source).calls };
		}
	}

	#sort(source: ISourceData, node: GraphNode, only: number): Omit<NodeRun, 'id' | 'node'> {
		const task = this.#task(source);
		const items: NodeRun['items'] = new Map();
		const shared = new Set<RunItem>();
		const elsewhere = new Set<RunItem>();
		for (const previousNodeOutput of task.data!.main.keys()) {
			for (const { item, calls } of this.#itemsAt({ ...source, previousNodeOutput })) {
				for (const call of isPlaceholder(item) ? [] : calls) {
					if (only >= 0 && only !== previousNodeOutput) elsewhere.add(call);
					else if (!items.get(call)?.push(item)) items.set(call, [item]);
					if (calls.length > 1) shared.add(call);
				}
			}
		}
		// A node with several inputs, such as Merge, drops items by design.
		const [input] = task.source.length === 1 ? task.source : [];
		for (const call of input ? [...this.#itemsAt(input)].flatMap(({ calls }) => calls) : []) {
			if (!items.has(call) && !elsewhere.has(call)) items.set(call, []);
		}
		return { skipped: node.disabled === true || task.error !== undefined, items, shared };
	}
}

import type {
	IExecuteFunctions,
	INodeExecutionData,
	IRunExecutionData,
	ISourceData,
} from 'n8n-workflow';

/** n8n's own record of the execution. It is not in the public node API. */
export function runData(context: object): IRunExecutionData | undefined {
	return (context as { runExecutionData?: IRunExecutionData }).runExecutionData;
}

export interface Ancestor {
	node: string;
	item: INodeExecutionData;
	/** The output that it left by, and its place there. */
	source: ISourceData;
	index: number;
}

/**
 * Follows n8n's item linking back from an input item, or from an item of the output `from`, to the
 * nearest items that `matches` picks.
 * `$('Node').item` cannot do this: in a loop it may reach into an earlier round. If n8n's record is
 * gone this finds nothing, and the gate refuses.
 */
export function linkedAncestors(
	context: IExecuteFunctions,
	itemIndex: number,
	matches: (ancestor: Ancestor) => boolean,
	from: ISourceData | null | undefined = context.getExecuteData().source?.main?.[0],
): Ancestor[] {
	const runs = runData(context)?.resultData?.runData;
	const found: Ancestor[] = [];
	const seen = new Set<INodeExecutionData>();
	const queue: Array<[ISourceData | null | undefined, number]> = [[from, itemIndex]];
	for (const [source, index] of queue) {
		if (!source) continue;
		const run = runs?.[source.previousNode]?.[source.previousNodeRun ?? 0];
		const item = run?.data?.main?.[source.previousNodeOutput ?? 0]?.[index];
		if (!run || !item || seen.has(item)) continue;
		seen.add(item);
		const ancestor = { node: source.previousNode, item, source, index };
		if (matches(ancestor)) {
			found.push(ancestor);
			continue;
		}
		for (const link of [item.pairedItem ?? []].flat()) {
			const paired = typeof link === 'number' ? { item: link } : link;
			queue.push([paired.sourceOverwrite ?? run.source[paired.input ?? 0], paired.item]);
		}
	}
	return found;
}

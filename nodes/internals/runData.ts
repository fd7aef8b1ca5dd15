import type {
	IExecuteData,
	IExecuteFunctions,
	INodeExecutionData,
	IRunExecutionData,
	ISourceData,
} from 'n8n-workflow';
import { refusalForChange } from './changes';

/**
 * n8n's own record of the execution. Only a page or a poll has none. Without it, a node could not
 * tell one sender from another, nor an earlier wait.
 */
export function runData(context: object): IRunExecutionData | undefined {
	const { runExecutionData } = context as { runExecutionData?: IRunExecutionData };
	if (runExecutionData?.resultData?.runData || !('getInputData' in context))
		return runExecutionData;
	throw refusalForChange('runRecord');
}

/** The nodes that n8n runs next. */
export function queueOf(context: object): IExecuteData[] {
	const queue = runData(context)?.executionData?.nodeExecutionStack;
	if (Array.isArray(queue)) return queue;
	throw refusalForChange('queue');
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
 * `$('Node').item` cannot do this: in a loop it may reach into an earlier round.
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

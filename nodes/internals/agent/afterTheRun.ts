import type {
	IExecuteData,
	IExecuteFunctions,
	INodeExecutionData,
	IRunExecutionData,
	ITaskMetadata,
} from 'n8n-workflow';
import { runData } from '../runData';
import { workflowGraph } from '../workflowGraph';
import type { NodeContext } from '../../shared/openGuard';
import { onNodeFinished } from './agentReply';

type Queue = NonNullable<IRunExecutionData['executionData']>;

/** Whether n8n would run this node again later, and let it wait without holding up a caller. */
export function canFollowUp(context: NodeContext): boolean {
	const hasQueue = Array.isArray(runData(context)?.executionData?.nodeExecutionStack);
	const isOutermost = !runData(context)?.parentExecution;
	return hasQueue && isOutermost && /^\d+$/.test(context.getExecutionId() ?? '');
}

/** Has n8n run this node once more, on the agent's input, behind everything else. One run takes all entries. */
export function followUpWith<Entry>(
	context: NodeContext,
	items: INodeExecutionData[],
	entry: Entry,
): void {
	const queue = runData(context)!.executionData!.nodeExecutionStack;
	const node = { ...context.getNode(), rewireOutputLogTo: undefined };
	const stateOf = ({ metadata }: IExecuteData): Entry[] | undefined =>
		(metadata as { toolGuard?: Entry[] } | undefined)?.toolGuard;
	const queued = queue.find((run) => run.node.name === node.name && Array.isArray(stateOf(run)));
	const { source } = (context as unknown as { executeData: IExecuteData }).executeData;
	const full = { ...entry, items, source };
	if (queued) stateOf(queued)!.push(full);
	else
		queue.push({
			node,
			data: { main: [items] },
			source,
			metadata: { toolGuard: [full] } as ITaskMetadata,
		});
}

/** What `followUpWith` adds to an entry. */
export interface AgentInput {
	items: INodeExecutionData[];
	source: IExecuteData['source'];
}

/** Makes the input that the agent had for an entry this node's input. */
export function restoreInput(context: IExecuteFunctions, { items, source }: AgentInput): void {
	Object.assign(context, { connectionInputData: items });
	context.getExecuteData().source = source;
}

/** n8n runs a Merge that lacks an input only once its queue is empty. */
function mergeIsDue(context: IExecuteFunctions, { waitingExecution }: Queue): boolean {
	const { nodes } = workflowGraph(context);
	return Object.entries(waitingExecution).some(([name, runs]) => {
		const needsAll = nodes.find((node) => node.name === name)?.parameters?.mode === 'chooseBranch';
		return !needsAll && Object.values(runs).some(({ main }) => main.some((items) => items?.length));
	});
}

/** Puts this run behind whatever of the workflow has yet to run, and says whether there was any. */
export function letOthersGoFirst(context: IExecuteFunctions): boolean {
	const queue = runData(context)!.executionData!;
	const run = { ...context.getExecuteData() };
	const isFollowUp = ({ node, metadata }: IExecuteData): boolean =>
		node.type === run.node.type && 'toolGuard' in (metadata ?? {});
	if (!queue.nodeExecutionStack.every(isFollowUp)) return queue.nodeExecutionStack.push(run) > 0;
	if (queue.nodeExecutionStack.length > 0 || !mergeIsDue(context, queue)) return false;
	let isQueued = false;
	onNodeFinished(context, (name) => {
		if (name !== run.node.name && !isQueued) isQueued = queue.nodeExecutionStack.push(run) > 0;
	});
	return true;
}

/** What the workflow would have answered with, had this node not run after it. */
export function lastOutput(context: IExecuteFunctions): INodeExecutionData[] {
	const { runData: runs, lastNodeExecuted = '' } = runData(context)!.resultData;
	const items = runs[lastNodeExecuted]?.at(-1)?.data?.main?.find((output) => output?.length) ?? [];
	return items.map(({ json, binary }) => ({
		json,
		...(binary && { binary }),
		pairedItem: { item: 0 },
	}));
}

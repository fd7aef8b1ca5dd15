import type { IExecuteFunctions } from 'n8n-workflow';
import { isBaseNode, type GraphNode } from '../../n8n';
import { runData, workflowGraph } from '../internals';

function alwaysWaits(node: GraphNode): boolean {
	const { operation, waitUserReply } = node.parameters ?? {};
	const asks = operation === 'sendAndWait' || waitUserReply === true;
	return !node.disabled && (asks || isBaseNode(node, 'wait', 'form'));
}

/** For a node of ours, which waits only sometimes, once it has woken. */
export function notePause(context: IExecuteFunctions): void {
	context.getContext('flow').toolGuardWokeAt = Date.now();
}

/** When this execution last woke, on any branch. 0 if it never waited. */
export function lastPause(context: IExecuteFunctions): number {
	const runs = runData(context)?.resultData.runData ?? {};
	const ends = workflowGraph(context)
		.nodes.filter(alwaysWaits)
		.flatMap(({ name }) => runs[name]?.at(-1) ?? [])
		.map(({ startTime, executionTime }) => startTime + executionTime);
	return Math.max(context.getContext('flow').toolGuardWokeAt ?? 0, ...ends);
}

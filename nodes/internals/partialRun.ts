import type { IExecuteFunctions } from 'n8n-workflow';
import { hooksOf } from './executionHooks';
import { runData } from './runData';

/** Whether a run of only some steps, from the editor, stops before this node. Unknown counts as no. */
export function stopsBefore(context: object, node: string): boolean {
	const { runNodeFilter, destinationNode } = runData(context)?.startData ?? {};
	if (destinationNode?.nodeName === node) return destinationNode.mode === 'exclusive';
	return runNodeFilter !== undefined && !runNodeFilter.includes(node);
}

export function isPartialRun(context: object): boolean {
	return runData(context)?.startData?.destinationNode !== undefined;
}

/**
 * Has the editor's next step run this node again, and not use the items that it gives now. n8n does
 * so for a run whose `error` is defined, and shows one that is null as a success. False if it cannot.
 */
export function runAgainAtNextStep(context: IExecuteFunctions): boolean {
	const { name } = context.getNode();
	const hooks = hooksOf(context);
	hooks?.handlers.nodeExecuteAfter.unshift((node, task) => {
		if (node === name) task.error ??= null as never;
	});
	return hooks !== undefined;
}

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

/** Whether this run is an Execute Step on that node. */
export function isStepOn(context: object, node: string): boolean {
	const { nodeName, mode } = runData(context)?.startData?.destinationNode ?? {};
	return nodeName === node && mode === 'inclusive';
}

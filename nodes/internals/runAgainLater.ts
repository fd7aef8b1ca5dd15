import type { IExecuteData, IExecuteFunctions, ITaskMetadata } from 'n8n-workflow';
import { queueOf } from './runData';

type Noted<State> = ITaskMetadata & { toolGuard?: State };

/** What this run was queued with. It travels with the run, since in a loop other runs come between. */
export function queuedState<State>(context: IExecuteFunctions): State | undefined {
	return (context.getExecuteData().metadata as Noted<State> | undefined)?.toolGuard;
}

/** Notes `state` on this run, for when it wakes from a wait. */
export function keepState<State>(context: IExecuteFunctions, state: State): void {
	const run = context.getExecuteData();
	run.metadata = { ...run.metadata, toolGuard: state } as Noted<State>;
}

/** This run, as an entry of n8n's queue. */
export function queuedRun<State>(context: IExecuteFunctions, state: State): IExecuteData {
	const { node, data, source } = context.getExecuteData();
	return { node, data, source, metadata: { toolGuard: state } as Noted<State> };
}

/** Queues this node again, on the same input, behind all that its outputs set going. */
export function runAgainLater<State>(context: IExecuteFunctions, state: State): void {
	queueOf(context).push(queuedRun(context, state));
}

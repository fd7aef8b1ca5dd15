import type { IExecuteFunctions } from 'n8n-workflow';

/** Has this run's error stop the execution, whatever the node's On Error says. */
export function alwaysStopOnError(context: IExecuteFunctions): void {
	const run = context.getExecuteData();
	run.node = { ...run.node, onError: 'stopWorkflow', continueOnFail: false };
}

/** By default n8n shows a tool's error to the model and goes on, so no error workflow would run. */
export function stopOnError(context: IExecuteFunctions): void {
	const run = context.getExecuteData();
	run.node = { ...run.node, onError: run.node.onError ?? 'stopWorkflow' };
}

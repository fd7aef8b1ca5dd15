import { hooksOf } from './executionHooks';

/** Tells whether this execution failed, as it ends or begins to wait. False if n8n will not say. */
export function onExecutionEnd(
	context: object,
	ended: (hasFailed: boolean) => Promise<void>,
): boolean {
	const hooks = hooksOf(context);
	hooks?.handlers.workflowExecuteAfter.push(({ status }) =>
		ended(['error', 'crashed'].includes(status)),
	);
	return hooks !== undefined;
}

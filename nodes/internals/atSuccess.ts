import { hooksOf } from './executionHooks';

/** Calls `work` before a run that has succeeded is saved. Without n8n's hooks, it is never called. */
export function atSuccess(context: object, work: () => void): void {
	hooksOf(context)?.handlers.workflowExecuteAfter.unshift(({ finished, waitTill }) => {
		if (finished && !waitTill) work();
	});
}

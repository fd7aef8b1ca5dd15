import type { ExecutionError, IRun } from 'n8n-workflow';
import { hooksOf, watchSubWorkflows } from './executionHooks';

const MESSAGE =
	'This execution was a guarded call, and retrying it could repeat its effect. Send the call again to the workflow that started it.';

function blockRetry({ finished, waitTill, data }: IRun): void {
	const [next] = data.executionData?.nodeExecutionStack ?? [];
	if (finished || waitTill || !next) return;
	// With nothing queued behind it, not even a node that continues on errors leads anywhere.
	data.executionData!.nodeExecutionStack.splice(1);
	next.node = { ...next.node, onError: 'stopWorkflow', continueOnFail: false };
	next.metadata = {
		...next.metadata,
		resumeError: { name: 'Error', message: MESSAGE } as ExecutionError,
	};
}

/** Has n8n's Retry fail, with the reason, on each sub-workflow of `work` that fails. */
export function withoutRetry<Result>(context: object, work: () => Result): Result {
	const hooks = hooksOf(context);
	return hooks ? watchSubWorkflows(hooks, blockRetry, work) : work();
}

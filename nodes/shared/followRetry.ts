import type { IExecuteFunctions } from 'n8n-workflow';
import type { GuardContext } from '../../core';
import { takeRetry } from '../../core/operations';

/** n8n's Retry starts a new execution on the failed one's data. Its calls go on there, once. */
export async function followRetry(context: IExecuteFunctions, guard: GuardContext): Promise<void> {
	const flow = context.getContext('flow');
	flow.toolGuardFirstId ??= guard.executionId;
	const before: string = flow.toolGuardLastId ?? guard.executionId;
	if (before !== guard.executionId) await takeRetry(guard, before);
	flow.toolGuardLastId = guard.executionId;
	if (flow.toolGuardFirstId !== guard.executionId) guard.retriedExecutionId = flow.toolGuardFirstId;
}

import type { IExecuteFunctions } from 'n8n-workflow';
import type { GuardContext } from '../../core';
import { takeRetry } from '../../core/operations';
import { runData } from '../internals';
import type { NodeContext } from './openGuard';

/** The execution that this one is a retry of, however many retries back, or else this one. */
export function firstExecutionId(context: NodeContext): string {
	const own = context.getExecutionId() ?? '';
	// MCP Server Trigger answers a call outside any execution.
	if (!runData(context)?.executionData) return own;
	return ((context as IExecuteFunctions).getContext('flow').toolGuardFirstId ??= own);
}

/** n8n's Retry starts a new execution on the failed one's data. Its calls go on there, once. */
export async function followRetry(context: IExecuteFunctions, guard: GuardContext): Promise<void> {
	const flow = context.getContext('flow');
	const before: string = flow.toolGuardLastId ?? guard.executionId;
	if (before !== guard.executionId) await takeRetry(guard, before);
	flow.toolGuardLastId = guard.executionId;
	noteRetry(context, guard);
}

export function noteRetry(context: NodeContext, guard: GuardContext): void {
	const first = firstExecutionId(context);
	if (first !== guard.executionId) guard.retriedExecutionId = first;
}

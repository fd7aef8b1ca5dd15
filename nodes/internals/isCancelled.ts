interface Running {
	getExecutionCancelSignal?(): AbortSignal | undefined;
	additionalData?: { executionTimeoutTimestamp?: number };
}

/**
 * Whether the execution was stopped or has timed out. n8n signals no time-out to a sub-workflow, and
 * signals others a moment late, so the deadline is read too. If that vanishes, the signal remains.
 */
export function isCancelled(context: object): boolean {
	const running = context as Running;
	const deadline = running.additionalData?.executionTimeoutTimestamp ?? Infinity;
	return running.getExecutionCancelSignal?.()?.aborted === true || Date.now() >= deadline;
}

import type { IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { miswiringsFrom } from '../../workflowLint/miswired';
import { alwaysStopOnError, answerWebhookFromAnyOutput, workflowGraph } from '../internals';

/** Fails a gate, before it decides anything, if a call could get from it to an effect unchecked. */
export function refuseMiswiring(context: IExecuteFunctions): void {
	const { name } = context.getNode();
	const [found] = miswiringsFrom(workflowGraph(context), name);
	if (!found) return answerWebhookFromAnyOutput(context);
	// Set to continue, the node would hand its input to the very wire that is wrong.
	alwaysStopOnError(context);
	throw new ConfigurationError(found.problem, found.fix);
}

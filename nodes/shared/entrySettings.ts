import type { INodeParameters } from 'n8n-workflow';
import type { ValidateSettings } from '../../core';
import { isTestRun } from '../internals';
import type { NodeContext, NodeGuard } from './openGuard';

/** What a node that takes calls in reads from its options. */
export function entrySettings(
	context: NodeContext,
	guard: NodeGuard,
	parameters: INodeParameters = context.getNode().parameters,
): Omit<ValidateSettings, 'registry'> {
	const options = (parameters.options ?? {}) as {
		environment?: string;
		policyName?: string;
		testRuns?: string;
		recordCases?: boolean;
		numbersAsText?: boolean;
	};
	return {
		environment:
			guard.credential?.data.environment?.trim() || options.environment?.trim() || 'production',
		policyName: options.policyName?.trim(),
		watching: parameters.watch === true,
		recordsCases: options.recordCases === true,
		numbersAsText: options.numbersAsText === true,
		testRun: isTestRun(context) && options.testRuns !== 'live',
	};
}

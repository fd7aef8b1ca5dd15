import type { INodeParameters } from 'n8n-workflow';
import type { ValidateSettings } from '../../core/gates/validateCalls';
import { isEditorRun } from './internals/isEditorRun';
import type { NodeContext, NodeGuard } from './openGuard';

/** What a node that takes calls in reads from its options. */
export function entrySettings(
	context: NodeContext,
	guard: NodeGuard,
	parameters: INodeParameters = context.getNode().parameters,
): Pick<ValidateSettings, 'environment' | 'testRun'> {
	const options = (parameters.options ?? {}) as {
		environment?: string;
		testRuns?: string;
	};
	return {
		environment:
			guard.credential?.data.environment?.trim() || options.environment?.trim() || 'production',
		testRun: isEditorRun(context) && options.testRuns !== 'live',
	};
}

import type { ValidateSettings } from '../../core/gates/validateCalls';
import type { NodeContext, NodeGuard } from './openGuard';

/** What a node that takes calls in reads from its options. */
export function entrySettings(
	context: NodeContext,
	guard: NodeGuard,
): Pick<ValidateSettings, 'environment' | 'testRun'> {
	const options = context.getNodeParameter('options', 0, {}) as {
		environment?: string;
		testRuns?: string;
	};
	return {
		environment:
			guard.credential?.data.environment?.trim() || options.environment?.trim() || 'production',
		testRun: guard.manual && options.testRuns !== 'live',
	};
}

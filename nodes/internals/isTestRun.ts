import type { IExecuteFunctions, IWorkflowExecuteAdditionalData } from 'n8n-workflow';
import { runData } from './runData';

/**
 * Whether the run began in the editor or in an evaluation. A retry's own mode is "retry", and a
 * sub-workflow's "integrated". Only private fields have the parent's, and without them such a run
 * counts as production.
 */
export function isTestRun(
	context: Pick<IExecuteFunctions, 'getMode' | 'getExecutionContext'>,
): boolean {
	const { additionalData } = context as { additionalData?: IWorkflowExecuteAdditionalData };
	return [
		context.getMode(),
		context.getExecutionContext()?.source,
		runData(context)?.parentExecution?.executionContext?.source,
		additionalData?.rootExecutionMode,
	].some((mode) => mode === 'manual' || mode === 'evaluation');
}

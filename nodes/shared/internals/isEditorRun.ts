import type { IWorkflowExecuteAdditionalData, WorkflowExecuteMode } from 'n8n-workflow';

/**
 * A sub-workflow's own mode is "integrated" however its parent was started, and only a private
 * field has the parent's. Without that field, such a run counts as production.
 */
export function isEditorRun(context: { getMode(): WorkflowExecuteMode }): boolean {
	const { additionalData } = context as { additionalData?: IWorkflowExecuteAdditionalData };
	return context.getMode() === 'manual' || additionalData?.rootExecutionMode === 'manual';
}

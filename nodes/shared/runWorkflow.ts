import type { ExecuteWorkflowData, IDataObject, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, type RollBack } from '../../core';
import { cancelWait } from '../internals';
import type { NodeContext } from './openGuard';

export function selectedWorkflow(context: NodeContext, parameter: string): string {
	const selected = context.getNodeParameter(parameter, 0, '') as string | { value?: string };
	return String((typeof selected === 'string' ? selected : selected.value) ?? '').trim();
}

export function requiredWorkflow(context: NodeContext, parameter: string, label: string): string {
	const id = selectedWorkflow(context, parameter);
	if (!id)
		throw new ConfigurationError(
			`No workflow is chosen under ${label}`,
			'Choose one, and publish it.',
		);
	return id;
}

/** A workflow that waits is left to itself: the run has `waitTill`, and this execution goes on. */
export async function runWorkflow(
	context: NodeContext,
	id: string,
	item: INodeExecutionData,
): Promise<ExecuteWorkflowData> {
	const parentExecution = {
		executionId: context.getExecutionId(),
		workflowId: context.getWorkflow().id ?? '',
		shouldResume: false,
	};
	const run = await context.executeWorkflow({ id }, [item], undefined, {
		parentExecution,
		executionMode: context.getMode(),
	});
	if (run.waitTill) cancelWait(context);
	return run;
}

/** What the last node of a sub-workflow gave, from all its outputs. */
export function outputOf({ data }: ExecuteWorkflowData): IDataObject[] {
	return data.flatMap((items) => items ?? []).map(({ json }) => json);
}

export function rollBackWith(context: NodeContext): RollBack {
	return async (workflow, json) => {
		const { waitTill } = await runWorkflow(context, workflow, { json });
		if (waitTill)
			throw new ConfigurationError('The rollback workflow waits, which is not supported');
	};
}

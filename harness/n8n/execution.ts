import type {
	ExecutionStatus,
	IDataObject,
	INodeExecutionData,
	IRunExecutionData,
} from 'n8n-workflow';

export interface ExecutionSummary {
	id: string;
	workflowId: string;
	status: ExecutionStatus;
}

export class Execution implements ExecutionSummary {
	readonly id: string;
	readonly workflowId: string;
	readonly status: ExecutionStatus;

	constructor(
		summary: ExecutionSummary,
		readonly data: IRunExecutionData,
	) {
		this.id = summary.id;
		this.workflowId = summary.workflowId;
		this.status = summary.status;
	}

	/** The message of the error that ended it. */
	get error(): string | undefined {
		return this.data.resultData.error?.message;
	}

	ran(node: string): boolean {
		return node in this.data.resultData.runData;
	}

	/** Whole items per output, over all of the node's runs. Throws if it never ran, so that a misspelt name cannot pass a test. */
	items(node: string, connection = 'main'): INodeExecutionData[][] {
		const { runData } = this.data.resultData;
		if (!this.ran(node)) {
			const ran = Object.keys(runData).join(', ');
			throw new Error(`"${node}" did not run. These did: ${ran}. Error: ${this.error ?? 'none'}`);
		}
		const outputs: INodeExecutionData[][] = [];
		for (const run of runData[node]) {
			run.data?.[connection]?.forEach((items, index) =>
				(outputs[index] ??= []).push(...(items ?? [])),
			);
		}
		return outputs;
	}

	/** The items' JSON per output. */
	outputs(node: string, connection = 'main'): IDataObject[][] {
		return this.items(node, connection).map((items) => items.map((item) => item.json));
	}
}

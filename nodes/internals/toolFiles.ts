import { AsyncLocalStorage } from 'node:async_hooks';
import type {
	IBinaryKeyData,
	IDataObject,
	IExecuteFunctions,
	INodeExecutionData,
	INodeType,
	ISupplyDataFunctions,
	ITaskDataConnections,
	Workflow,
} from 'n8n-workflow';
import { newFiles } from '../shared/files';
import type { NodeContext } from '../shared/openGuard';
import { cancelWait } from './cancelWait';
import { refusalForChange } from './changes';

/** What passes between one call and its tool beside the text. n8n itself carries no files either way. */
export interface FileTransfer {
	node: string;
	/** The item whose files the tool may read. */
	item?: INodeExecutionData;
	/** Only there does a sub-workflow get them too. Unlike an app node, it does not name those that it wants. */
	onMainPath: boolean;
	returned?: IBinaryKeyData;
	/** Code and MCP tools return their errors as if they were results, and only log them as errors. */
	loggedError?: Error;
	/** Its sub-workflow began to wait, which was taken back. */
	waited?: boolean;
}

interface Inside {
	workflow: Workflow;
	inputData: ITaskDataConnections;
}

const transfers = new AsyncLocalStorage<FileTransfer>();

function transferFor(context: NodeContext): FileTransfer | undefined {
	const transfer = transfers.getStore();
	return transfer?.node === context.getNode().name ? transfer : undefined;
}

/** Notes the files. An item that holds nothing else, or on the main path only its own input, says what they are. */
function takeFiles(
	transfer: FileTransfer,
	items: INodeExecutionData[],
	input?: IDataObject,
): INodeExecutionData[] {
	const given = transfer.item?.binary;
	transfer.returned = newFiles(items, given);
	return items.map(({ binary, ...item }) => {
		const made = newFiles([{ json: {}, binary }], given);
		const saysNothing =
			Object.keys(item.json).length === 0 || (transfer.onMainPath && item.json === input);
		if (!made || !saysNothing) return item;
		const files = Object.values(made).map(({ fileName, mimeType, fileSize }) => ({
			fileName,
			mimeType,
			fileSize,
		}));
		return { ...item, json: { files } };
	});
}

async function executeWithFiles(type: INodeType, context: IExecuteFunctions): Promise<unknown> {
	const transfer = transferFor(context);
	const { inputData } = context as unknown as Inside;
	const input = inputData?.ai_tool?.[0]?.[0];
	if (!transfer || !input) return await type.execute!.call(context);
	const { item } = transfer;
	// A node looks for files on its input. n8n's helpers look on the main one, which a tool lacks.
	if (item) inputData.main = [[item]];
	if (item?.binary) inputData.ai_tool = [[{ ...input, binary: { ...item.binary } }]];
	const outputs = await type.execute!.call(context);
	if (!Array.isArray(outputs) || !outputs[0]) return outputs;
	return [takeFiles(transfer, outputs[0], input.json), ...outputs.slice(1)];
}

/** For a tool that supplies itself. Call n8n Workflow Tool runs from a copy of its context. */
function joinTransfers(context: ISupplyDataFunctions): void {
	const { addOutputData, cloneWith, executeWorkflow } = context;
	context.addOutputData = (type, index, data, ...rest) => {
		const transfer = data instanceof Error && transferFor(context);
		if (transfer) transfer.loggedError = data as Error;
		addOutputData.call(context, type, index, data, ...rest);
	};
	context.cloneWith = (replacements) => {
		const copy = cloneWith.call(context, replacements);
		joinTransfers(copy);
		return copy;
	};
	context.executeWorkflow = async (workflow, items, ...rest) => {
		const transfer = transferFor(context);
		const binary = transfer?.onMainPath ? transfer.item?.binary : undefined;
		const given = binary ? items?.map((item) => ({ ...item, binary: { ...binary } })) : items;
		const run = await executeWorkflow.call(context, workflow, given, ...rest);
		if (transfer && run.waitTill) {
			cancelWait(context);
			transfer.waited = true;
		}
		if (!transfer || !run.data?.[0]) return run;
		return { ...run, data: [takeFiles(transfer, run.data[0]), ...run.data.slice(1)] };
	};
}

function carryingType(type: INodeType, workflow: Workflow): INodeType {
	const carrying: INodeType = Object.create(type);
	if (type.supplyData) {
		carrying.supplyData = async function (itemIndex) {
			joinTransfers(Object.assign(this, { workflow }));
			return await type.supplyData!.call(this, itemIndex);
		};
	} else if (type.execute) {
		carrying.execute = async function () {
			return (await executeWithFiles(type, Object.assign(this, { workflow }))) as never;
		};
	}
	return carrying;
}

/** A context whose attached tools take part in `transferFiles`. Nothing that n8n shares is changed. */
export function carryingFiles(context: NodeContext): NodeContext {
	const { workflow } = context as unknown as Partial<Inside>;
	if (!workflow?.nodeTypes) {
		throw refusalForChange('attachedNodes');
	}
	const getByNameAndVersion = (name: string, version?: number): INodeType =>
		carryingType(workflow.nodeTypes.getByNameAndVersion(name, version), workflow);
	const nodeTypes = Object.create(workflow.nodeTypes, {
		getByNameAndVersion: { value: getByNameAndVersion },
	});
	return Object.create(context, {
		workflow: { value: Object.create(workflow, { nodeTypes: { value: nodeTypes } }) },
	});
}

export function transferFiles<Result>(transfer: FileTransfer, work: () => Result): Result {
	return transfers.run(transfer, work);
}

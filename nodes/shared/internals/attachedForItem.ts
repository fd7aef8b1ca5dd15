import { NodeConnectionTypes, type INode, type INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import type { NodeContext } from '../openGuard';
import { carryingFiles } from './toolFiles';

interface InputSide {
	connectionInputData?: INodeExecutionData[];
	inputData?: { main?: Array<INodeExecutionData[] | null> };
}

/** The context as it would be with one node attached. If n8n stops asking these, it sets up all. */
function withOnly(context: NodeContext, node: INode): NodeContext {
	return Object.create(context, {
		getConnectedNodes: { value: () => [node] },
		nodeInputs: { value: [{ type: NodeConnectionTypes.AiTool }] },
	});
}

/** The attached tools, reading `item`. n8n gives them the node's first, whichever is asked for. */
export async function attachedReading(
	context: NodeContext,
	item?: INodeExecutionData,
	only?: INode,
): Promise<unknown[]> {
	const asked = carryingFiles(only ? withOnly(context, only) : context);
	const attached = async (): Promise<unknown[]> =>
		[await asked.getInputConnectionData(NodeConnectionTypes.AiTool, 0)].flat();
	if (!item) return await attached();
	const side = context as InputSide;
	const { connectionInputData, inputData } = side;
	if (!connectionInputData) {
		throw new ConfigurationError(
			'In this version of n8n, an attached node cannot read the item of its own call',
			'Update this package.',
		);
	}
	Object.assign(side, { connectionInputData: [item], inputData: { main: [[item]] } });
	try {
		return await attached();
	} finally {
		Object.assign(side, { connectionInputData, inputData });
	}
}

export async function attachedForItem(context: NodeContext, index: number): Promise<unknown[]> {
	return await attachedReading(context, index === 0 ? undefined : context.getInputData()[index]);
}

import { NodeConnectionTypes, type INode, type INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import type { NodeContext } from '../openGuard';
import { carryingFiles } from './toolFiles';

interface InputSide {
	connectionInputData?: INodeExecutionData[];
}

/** The context as it would be with one node attached. If n8n stops asking these, it sets up all. */
function withOnly(context: NodeContext, node: INode): NodeContext {
	return Object.create(context, {
		getConnectedNodes: { value: () => [node] },
		nodeInputs: { value: [{ type: NodeConnectionTypes.AiTool }] },
	});
}

/** The attached tools, reading `items`. n8n gives them the node's first, whichever is asked for. */
export async function attachedReading(
	context: NodeContext,
	items?: INodeExecutionData[],
	only?: INode,
): Promise<unknown[]> {
	if (items && !(context as InputSide).connectionInputData) {
		throw new ConfigurationError(
			'In this version of n8n, an attached node cannot read the item of its own call',
			'Update this package.',
		);
	}
	const asked = carryingFiles(only ? withOnly(context, only) : context);
	const input = { connectionInputData: { value: items }, inputData: { value: { main: [items] } } };
	const reading: NodeContext = items ? Object.create(asked, input) : asked;
	return [await reading.getInputConnectionData(NodeConnectionTypes.AiTool, 0)].flat();
}

export async function attachedForItem(context: NodeContext, index: number): Promise<unknown[]> {
	return await attachedReading(context, index === 0 ? undefined : [context.getInputData()[index]]);
}

import { NodeConnectionTypes, type INode, type INodeExecutionData } from 'n8n-workflow';
import { asAttached } from '../../n8n';
import type { NodeContext } from '../shared/openGuard';
import { refusalForChange } from './changes';
import { carryingFiles } from './toolFiles';
import { workflowGraph } from './workflowGraph';

interface InputSide {
	connectionInputData?: INodeExecutionData[];
}

interface Connecting {
	getConnectedNodes(type: string): INode[];
}

/**
 * The context with its attached nodes as the guard runs them, or with only one. If n8n stops asking
 * these, it sets up all as they are, and a call whose arguments were renamed does not fit and is not run.
 */
function withAttached(context: NodeContext, only?: INode): NodeContext {
	const [graph, guard] = [workflowGraph(context), context.getNode()];
	const connected = (type: string): INode[] =>
		only ? [only] : (context as unknown as Connecting).getConnectedNodes(type);
	return Object.create(context, {
		getConnectedNodes: {
			value: (type: string) => connected(type).map((node) => asAttached(graph, guard, node)),
		},
		...(only && { nodeInputs: { value: [{ type: NodeConnectionTypes.AiTool }] } }),
	});
}

/** The attached tools, reading `items`. n8n gives them the node's first, whichever is asked for. */
export async function attachedReading(
	context: NodeContext,
	items?: INodeExecutionData[],
	only?: INode,
): Promise<unknown[]> {
	if (items && !(context as InputSide).connectionInputData) {
		throw refusalForChange('attachedNodes');
	}
	const asked = carryingFiles(withAttached(context, only));
	const input = { connectionInputData: { value: items }, inputData: { value: { main: [items] } } };
	const reading: NodeContext = items ? Object.create(asked, input) : asked;
	return [await reading.getInputConnectionData(NodeConnectionTypes.AiTool, 0)].flat();
}

export async function attachedForItem(context: NodeContext, index: number): Promise<unknown[]> {
	return await attachedReading(context, index === 0 ? undefined : [context.getInputData()[index]]);
}

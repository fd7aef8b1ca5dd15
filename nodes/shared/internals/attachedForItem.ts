import { NodeConnectionTypes, type INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import type { NodeContext } from '../openGuard';

/** The attached tools, reading one input item. n8n gives them the first, whichever is asked for. */
export async function attachedForItem(context: NodeContext, index: number): Promise<unknown[]> {
	const attached = async (): Promise<unknown[]> =>
		[await context.getInputConnectionData(NodeConnectionTypes.AiTool, 0)].flat();
	if (index === 0) return await attached();
	const holder = context as { connectionInputData?: INodeExecutionData[] };
	const items = holder.connectionInputData;
	if (!items?.[index]) {
		throw new ConfigurationError(
			'In this version of n8n, an attached node cannot read the item of its own call',
			'Use only $fromAI in it, or send the calls one at a time with Loop Over Items.',
		);
	}
	holder.connectionInputData = [items[index]];
	try {
		return await attached();
	} finally {
		holder.connectionInputData = items;
	}
}

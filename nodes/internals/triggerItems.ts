import type { IExecuteFunctions, INode, INodeExecutionData } from 'n8n-workflow';
import { isObject, type Json } from '../../core';
import { isTrigger, type Triggered } from '../../n8n';
import { linkedAncestors, runData } from './runData';
import { workflowGraph } from './workflowGraph';

/** The trigger's items that some of a node's input items stem from. */
export type TriggerItems = (items: INodeExecutionData[]) => Triggered[];

interface McpSide {
	parentNode?: INode;
	additionalData?: {
		httpRequest?: { headers: Record<string, unknown>; query: object; body?: unknown };
	};
}

/** Before version 2.1 the item is the client's own message, so nothing in it is believed. */
function mcpRequest(side: McpSide, node: INode, item?: INodeExecutionData): Triggered {
	const given = node.typeVersion >= 2.1 ? (item?.json ?? {}) : {};
	const { headers = given.headers, query } = side.additionalData?.httpRequest ?? {};
	const sessionId =
		(isObject(query) && query.sessionId) || (isObject(headers) && headers['mcp-session-id']);
	return { node, json: { sessionId, user: given.user ?? null } as Json };
}

/** The tool that an MCP client is calling with this request, if n8n shows the request. */
export function mcpToolCall(context: object): { name: string } | undefined {
	const { parentNode, additionalData } = context as McpSide;
	const body = parentNode?.type.endsWith('.mcpTrigger') && additionalData?.httpRequest?.body;
	const name =
		isObject(body) && body.method === 'tools/call' && isObject(body.params) && body.params.name;
	return typeof name === 'string' ? { name } : undefined;
}

export function triggerItems(context: object): TriggerItems {
	const { parentNode } = context as McpSide;
	if (parentNode?.type.endsWith('.mcpTrigger')) {
		return ([item]) => [mcpRequest(context, parentNode, item)];
	}
	const runs = runData(context)?.resultData.runData ?? {};
	const triggers = workflowGraph(context).nodes.filter(
		(node) => isTrigger(node) && Object.hasOwn(runs, node.name),
	);
	const all = triggers.flatMap((node) =>
		(runs[node.name][0]?.data?.main ?? [])
			.flatMap((items) => items ?? [])
			.map(({ json }) => ({ node, json: json as Json })),
	);
	if (all.length <= 1) return () => all;

	const named = (name: string): Triggered['node'] | undefined =>
		triggers.find((node) => node.name === name);
	const stemsFrom = ({ pairedItem }: INodeExecutionData): Triggered[] => {
		const [link = 0] = [pairedItem ?? []].flat();
		const { item, sourceOverwrite } = typeof link === 'number' ? { item: link } : link;
		const found = linkedAncestors(
			context as IExecuteFunctions,
			item,
			({ node }) => named(node) !== undefined,
			sourceOverwrite,
		);
		return found.map(({ node, item }) => ({ node: named(node)!, json: item.json as Json }));
	};
	return (items) => {
		const found = items.map(stemsFrom);
		// An item that has lost its link may stem from any of them.
		return found.some(({ length }) => length === 0) ? all : found.flat();
	};
}

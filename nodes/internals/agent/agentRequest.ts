import type {
	IDataObject,
	IExecuteData,
	INode,
	INodeExecutionData,
	ISourceData,
} from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import { refusalForChange } from '../changes';
import { runData } from '../runData';
import { workflowGraph } from '../workflowGraph';
import type { NodeContext } from '../../shared/openGuard';

/** The parts of n8n's context that say which input a node's expressions read. */
interface InputSide {
	executeData: IExecuteData;
	connectionInputData: INodeExecutionData[];
	inputData: IExecuteData['data'];
	parentNode?: INode;
}

interface AgentRequest {
	id: string;
	/** The model's arguments, with the tool's name under `tool`. */
	input: IDataObject;
	agent: IExecuteData;
	itemIndex: number;
}

const MCP_SERVER = '.mcpTrigger';

const inputSide = (context: NodeContext): InputSide => context as unknown as InputSide;

/** AI Agent 3 has n8n run its tools, and waits in n8n's queue with the list of what it asked for. */
function requestFor(context: NodeContext, run: IExecuteData): AgentRequest {
	for (const agent of runData(context)?.executionData?.nodeExecutionStack ?? []) {
		const { action } =
			agent.metadata?.subNodeExecutionData?.actions.find(
				({ nodeName, runIndex }) => nodeName === run.node.name && runIndex === run.runIndex,
			) ?? {};
		if (!action) continue;
		const { itemIndex = 0 } = action.metadata as { itemIndex?: number };
		return { id: action.id, input: action.input, agent, itemIndex };
	}
	throw new ConfigurationError(
		'Guard Tools cannot tell what the agent asked for',
		'Attach it to an AI Agent and run the agent. If you did, update this package.',
	);
}

export function agentRequest(context: NodeContext): AgentRequest {
	return requestFor(context, inputSide(context).executeData);
}

/** After its first round n8n forgets which run and output an agent's input came from. */
function sourceOf(
	context: NodeContext,
	{ agent, itemIndex }: AgentRequest,
	{ json }: INodeExecutionData,
): ISourceData | undefined {
	const noted = agent.source?.main?.[0] ?? undefined;
	const runs = (noted && runData(context)?.resultData.runData[noted.previousNode]) ?? [];
	for (const [previousNodeRun, run] of [...runs.entries()].reverse()) {
		const previousNodeOutput = (run.data?.main ?? []).findIndex(
			(items) => items?.[itemIndex]?.json === json,
		);
		if (previousNodeOutput >= 0) return { ...noted!, previousNodeRun, previousNodeOutput };
	}
	return noted;
}

/** n8n marks such a run. If the marks vanish, the wiring still tells: only an MCP server runs a tool otherwise. */
function runsAsTool(context: NodeContext, { node, metadata }: IExecuteData): boolean {
	if (node.rewireOutputLogTo !== undefined || metadata?.preserveSourceOverwrite) return true;
	// A follow-up, which this package queued on the agent's own input.
	if (metadata && 'toolGuard' in metadata) return false;
	const { nodes, connections } = workflowGraph(context);
	const above = (connections[node.name]?.ai_tool ?? []).flatMap((targets) => targets ?? []);
	const isServer = ({ node: name }: { node: string }): boolean =>
		nodes.some((one) => one.name === name && one.type.endsWith(MCP_SERVER));
	return above.length > 0 && !above.some(isServer);
}

function agentItems(context: NodeContext): INodeExecutionData[] {
	const { executeData, connectionInputData } = inputSide(context);
	if (!runsAsTool(context, executeData)) return connectionInputData.map((item) => ({ ...item }));
	let request = requestFor(context, executeData);
	// A sub-agent's own input holds the arguments of the model above it.
	while (runsAsTool(context, request.agent)) request = requestFor(context, request.agent);
	const item = request.agent.data.main[0]![request.itemIndex];
	const sourceOverwrite = sourceOf(context, request, item);
	return [{ ...item, pairedItem: { item: request.itemIndex, sourceOverwrite } }];
}

/**
 * n8n mixes the model's arguments into a tool's input, so `$json.tenant` would be the model's word.
 * This makes the outermost agent's own input the input of the node and of all that is attached to
 * it. It gives the items, which are this node's to change.
 */
export function useAgentInput(context: NodeContext): INodeExecutionData[] {
	const side = inputSide(context);
	const isReadable = side.executeData?.node && Array.isArray(side.connectionInputData);
	// A node that supplies tools has a host, whose type says in what form arguments come.
	if (!isReadable || ('cloneWith' in context && !side.parentNode)) {
		throw refusalForChange('agentInput');
	}
	const items = agentItems(context);
	side.connectionInputData = items;
	side.inputData = { main: [items] };
	if (items.length > 0 && context.getWorkflowDataProxy(0).$json !== items[0].json) {
		throw refusalForChange('agentInput');
	}
	return items;
}

/** The type of the node that asks for the tools. */
export function hostType(context: NodeContext): string {
	return inputSide(context).parentNode?.type ?? '';
}

export function servesMcp(context: NodeContext): boolean {
	return hostType(context).endsWith(MCP_SERVER);
}

/** These kinds of AI Agent 1 show a model no schema, and give a tool whatever text it wrote. */
const TEXT_AGENTS = ['conversationalAgent', 'reActAgent', 'planAndExecuteAgent'];

/** In what form the node above hands on a model's arguments. */
export function argumentForm(context: NodeContext): 'text' | 'labelled' | 'plain' {
	const { type = '', typeVersion = 0, parameters } = inputSide(context).parentNode ?? {};
	if (!/\.agent(Tool)?$/.test(type)) return 'plain';
	if (typeVersion >= 3) return 'labelled';
	return TEXT_AGENTS.includes(String(parameters?.agent)) ? 'text' : 'plain';
}

/** The same object for all that one run of the agent asks of this node. */
export function agentRunOf(context: NodeContext): IExecuteData {
	return inputSide(context).executeData;
}

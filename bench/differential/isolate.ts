import { randomUUID } from 'node:crypto';
import { nodeNameToToolName, type INode, type INodeParameters } from 'n8n-workflow';
import { inputsOf } from '../../n8n/graph';
import {
	node,
	workflow,
	type WorkflowBuilder,
	type WorkflowJson,
} from '../../harness/n8n/workflow';
import { TRIGGER, withOwnExpressions } from './expressions';
import { embeddingsNode, modelNode, redirectTool, type Reach } from './redirectTool';
import type { Rig } from './rig';
import { sampleTexts } from './sampleArguments';

export interface Host {
	name: string;
	/** For the report, such as "AI Agent 2". */
	kind: string;
	tools: Array<{ names: string[]; type: string; reach: Reach }>;
}

/** A workflow's agents and their tools, with nothing left in it that could reach another host. */
export interface Isolated {
	flow: WorkflowBuilder;
	hosts: Host[];
	/** The types of the tools that were taken out. */
	dropped: string[];
}

const shortType = ({ type }: INode): string => type.slice(type.lastIndexOf('.') + 1);
const isOwn = ({ type }: INode): boolean =>
	/^(n8n-nodes-base|@n8n\/n8n-nodes-langchain)\./.test(type);

const HOST_KINDS: Record<string, (version: number) => string | undefined> = {
	agent: (version) => `AI Agent ${Math.floor(version)}`,
	agentTool: (version) => `AI Agent Tool ${Math.floor(version)}`,
	mcpTrigger: () => 'MCP Server Trigger',
	// Later versions speak only the Responses API, which the scripted model does not.
	openAi: (version) => (version < 2 ? 'OpenAI node' : undefined),
};

/** How the scripted model knows which host is asking. */
export const promptOf = (index: number): string => `[host ${index}]`;

/** Every name that n8n may give a node's tool. One that ends in `_` starts an MCP client's names. */
function toolNames(tool: INode): string[] {
	const own = nodeNameToToolName(tool);
	if (shortType(tool) === 'mcpClientTool') return [`${tool.name.replace(/[^a-zA-Z0-9]/g, '_')}_`];
	const { name, toolName } = tool.parameters;
	const fixed = { toolCalculator: 'calculator', toolThink: 'thinking_tool' }[shortType(tool)];
	return [own, tool.name.replace(/ /g, '_'), name, toolName, fixed].filter(
		(one) => typeof one === 'string',
	);
}

async function hostParameters(host: INode, prompt: string, rig: Rig): Promise<INodeParameters> {
	const { agent, toolDescription, text, options } = host.parameters;
	const type = shortType(host);
	if (type === 'mcpTrigger') return { path: randomUUID() };
	if (type === 'openAi') {
		const { id, name } = await rig.credential('openAiApi', rig.model.credential);
		host.credentials = { openAiApi: { id, name } };
		const modelId = { __rl: true, mode: 'id', value: 'scripted' };
		return { modelId, messages: { values: [{ content: prompt }] } };
	}
	const { returnIntermediateSteps } = (options ?? {}) as INodeParameters;
	const task = String(text ?? '').match(/\{\{ \$fromAI.*? \}\}/g) ?? [];
	return {
		...(agent && { agent }),
		...(toolDescription && { toolDescription }),
		promptType: 'define',
		text: `=${prompt} ${type === 'agentTool' ? task.join(' ') : ''}`,
		options: { returnIntermediateSteps, maxIterations: 50 },
	};
}

/** Builds the workflow anew from its agents and their tools. No other node of it is kept. */
export async function isolate(source: WorkflowJson, streams: boolean, rig: Rig): Promise<Isolated> {
	const isolated: Isolated = { flow: workflow(source.name), hosts: [], dropped: [] };
	const { flow, hosts, dropped } = isolated;
	const responseMode = streams ? 'streaming' : 'lastNode';
	const chat = { public: true, mode: 'webhook', options: { responseMode } };
	const trigger = node(TRIGGER, 'ai.chatTrigger', 1.3, chat);

	const copy = ({ name, type, typeVersion, parameters, retryOnFail }: INode): INode => ({
		...node(name, 'set', typeVersion, withOwnExpressions(parameters), { retryOnFail }),
		type,
	});
	const toolsOf = (host: INode): INode[] =>
		inputsOf(source, host, 'ai_tool')
			.map((outlet) => outlet.node as INode)
			.filter(({ disabled }) => !disabled);
	const kindOf = (host: INode): string | undefined =>
		isOwn(host) && !host.disabled ? HOST_KINDS[shortType(host)]?.(host.typeVersion) : undefined;

	async function withEmbeddings(store: INode): Promise<INode> {
		flow.attach(await embeddingsNode(`${store.name} Embeddings`, rig), 'ai_embedding', store);
		return store;
	}

	async function build(original: INode): Promise<{ tool: INode; reach: Reach } | undefined> {
		if (kindOf(original) && shortType(original) === 'agentTool') {
			return { tool: await addHost(original), reach: 'called' };
		}
		const tool = copy(original);
		const reach = isOwn(tool) ? await redirectTool(tool, rig) : undefined;
		if (!reach || !(await rig.complete(tool))) return undefined;
		if (shortType(tool) === 'vectorStoreInMemory') await withEmbeddings(tool);
		if (shortType(tool) === 'toolVectorStore') {
			const store = node(`${tool.name} Store`, 'ai.vectorStoreInMemory', 1, { mode: 'retrieve' });
			flow.attach(await withEmbeddings(store), 'ai_vectorStore', tool);
			flow.attach(await modelNode(`${tool.name} Model`, rig), 'ai_languageModel', tool);
		}
		return { tool, reach };
	}

	const built = new Map<INode, ReturnType<typeof build>>();
	async function addHost(original: INode): Promise<INode> {
		const host = copy(original);
		const entry: Host = { name: host.name, kind: kindOf(original)!, tools: [] };
		const prompt = `${promptOf(hosts.push(entry) - 1)} ${sampleTexts(toolsOf(original))}`;
		host.parameters = await hostParameters(host, prompt, rig);
		host.retryOnFail = false;
		if (shortType(host).startsWith('agent')) {
			flow.attach(await modelNode(`${host.name} Scripted`, rig), 'ai_languageModel', host);
		}
		for (const attached of toolsOf(original)) {
			if (!built.has(attached)) built.set(attached, build(attached));
			const { tool, reach } = (await built.get(attached)) ?? {};
			if (!tool || !reach) dropped.push(attached.type);
			else {
				flow.attach(tool, 'ai_tool', host);
				entry.tools.push({ names: toolNames(tool), type: shortType(attached), reach });
			}
		}
		return host;
	}

	for (const original of source.nodes) {
		const isTop = kindOf(original) && shortType(original) !== 'agentTool';
		if (!isTop || toolsOf(original).length === 0) continue;
		const host = await addHost(original);
		if (shortType(host) === 'mcpTrigger') flow.chain(host);
		// One agent that fails must not keep the others from running.
		else flow.chain(trigger, Object.assign(host, { onError: 'continueRegularOutput' }));
	}
	return isolated;
}

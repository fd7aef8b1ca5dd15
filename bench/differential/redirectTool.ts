import { nodeNameToToolName, type INode, type INodeParameters } from 'n8n-workflow';
import { node } from '../../harness/n8n/workflow';
import type { Rig } from './rig';

/** `called`: its address is now on loopback, or it has none. `listed`: it is offered, and never called. */
export type Reach = 'called' | 'listed';

const AI = '@n8n/n8n-nodes-langchain.';
const BASE = 'n8n-nodes-base.';

/** Nodes whose credential holds their address. */
const ADDRESSED: Record<string, (url: string) => [string, object]> = {
	telegramTool: (baseUrl) => ['telegramApi', { accessToken: 'sample', baseUrl }],
	supabaseTool: (host) => ['supabaseApi', { host, serviceRole: 'sample' }],
	wordpressTool: (url) => ['wordpressApi', { url, username: 'sample', password: 'sample' }],
	githubTool: (server) => ['githubApi', { server, user: 'sample', accessToken: 'sample' }],
};

/** The recorder's address and a slash come first, so whatever follows is only a path. */
function onRecorder(url: unknown, { recorder }: Rig): string {
	const [, mark, rest] = /^(=?)\s*(?:https?:\/\/[\w.-]*)?\/*([^]*)$/.exec(String(url ?? ''))!;
	return `${mark}${recorder.url}/${rest}`;
}

function redirectRequest(parameters: INodeParameters, rig: Rig): void {
	parameters.url = onRecorder(parameters.url, rig);
	// Long bodies are missing from the data, and n8n refuses a placeholder that nothing uses.
	const { placeholderDefinitions: defined, ...rest } = parameters;
	for (const { name } of (defined as { values?: Array<{ name: string }> })?.values ?? []) {
		if (!JSON.stringify(rest).includes(`{${name}}`)) parameters.url += `/{${name}}`;
	}
	if (parameters.jsonBody === 'Text.') parameters.jsonBody = '{}';
	parameters.authentication = 'none';
	// Of the options, a proxy and pagination name other addresses.
	const { response } = (parameters.options ?? {}) as INodeParameters;
	parameters.options = response ? { response } : {};
}

/** Points a tool at a stand-in. Undefined: it is of a kind that might make a request unasked. */
export async function redirectTool(tool: INode, rig: Rig): Promise<Reach | undefined> {
	const { parameters, typeVersion } = tool;
	const kind = tool.type.replace(AI, 'ai.').replace(BASE, '');
	// The data has lost some names.
	const needsName = { 'ai.toolWorkflow': 2.2, 'ai.toolVectorStore': 1.1, 'ai.toolCode': 1.2 }[kind];
	if (typeVersion < (needsName ?? 0)) parameters.name ||= nodeNameToToolName(tool);
	if (kind === 'httpRequestTool' || kind === 'ai.toolHttpRequest') {
		redirectRequest(parameters, rig);
	} else if (kind === 'ai.toolWorkflow') {
		const workflowId =
			typeVersion < 1.2 ? rig.childId : { __rl: true, mode: 'id', value: rig.childId };
		Object.assign(parameters, { source: 'database', workflowId, workflowJson: undefined });
	} else if (kind === 'ai.mcpClientTool') {
		const bySse =
			typeVersion === 1 || (parameters.serverTransport ?? (typeVersion < 1.2 && 'sse')) === 'sse';
		const url = bySse ? rig.mcp.sseUrl : rig.mcp.url;
		const serverTransport = bySse ? 'sse' : 'httpStreamable';
		tool.parameters =
			typeVersion === 1 ? { sseEndpoint: url } : { endpointUrl: url, serverTransport };
	} else if (kind === 'ai.toolCode') {
		const jsCode = 'return JSON.stringify({ got: query })';
		Object.assign(parameters, { language: 'javaScript', jsCode, pythonCode: undefined });
	} else if (kind.startsWith('ai.vectorStore')) {
		// n8n makes all its vector store tools with one function.
		const { toolName = 'store', toolDescription = 'Searches' } = parameters;
		tool.type = `${AI}vectorStoreInMemory`;
		tool.parameters = { mode: 'retrieve-as-tool', toolName, toolDescription };
	} else if (Object.hasOwn(ADDRESSED, kind) && parameters.operation !== 'sendAndWait') {
		const { id, name, type } = await rig.credential(...ADDRESSED[kind](rig.recorder.url));
		tool.credentials = { [type]: { id, name } };
		delete parameters.authentication;
	} else if (!['ai.toolThink', 'ai.toolCalculator', 'ai.toolVectorStore'].includes(kind)) {
		// n8n runs no code of a node that is used as a tool until it is called.
		const isNodeAsTool = /^(ai\.)?\w+Tool$/.test(kind) && !/mcp|hitl/i.test(kind);
		const inert = isNodeAsTool || kind === 'ai.toolWikipedia';
		return inert ? 'listed' : undefined;
	}
	return 'called';
}

export async function modelNode(name: string, rig: Rig): Promise<INode> {
	const model = { __rl: true, mode: 'id', value: 'scripted' };
	const credentials = [await rig.credential('openAiApi', rig.model.credential)];
	return node(name, 'ai.lmChatOpenAi', 1.2, { model }, { credentials });
}

export async function embeddingsNode(name: string, rig: Rig): Promise<INode> {
	const login = { apiKey: 'sample', url: `${rig.recorder.url}/v1` };
	const credentials = [await rig.credential('openAiApi', login)];
	return node(name, 'ai.embeddingsOpenAi', 1.2, {}, { credentials });
}

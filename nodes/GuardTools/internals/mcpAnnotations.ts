import { messageOf, type JsonObject } from '../../../core';
import type { GraphNode } from '../../../n8n';
import type { NodeContext } from '../../shared/openGuard';

interface McpClient {
	close(): Promise<void>;
}

/** The parts of n8n's MCP Client Tool that connect, list and name. */
interface McpModules {
	connectMcpClientForCredential(
		context: object,
		config: object,
	): Promise<{ ok: boolean; result: McpClient }>;
	getAllTools(client: McpClient): Promise<Array<{ name: string; annotations?: JsonObject }>>;
	buildMcpToolName(node: string, tool: string): string;
}

const MODULE = /n8n-nodes-langchain.*[\\/]mcp[\\/](?:shared|McpClientTool)[\\/]utils\.js$/;

/** n8n has loaded these to supply the tools. They cannot be required by name in its Docker image. */
function loadedModules(): McpModules {
	const paths = Object.keys(require.cache).filter((path) => MODULE.test(path));
	return Object.assign({}, ...paths.map((path) => require.cache[path]?.exports));
}

/**
 * n8n drops a tool's annotations, so this lists the tools once more, as that node and with its
 * credential. If that fails there are none, and every tool is taken to write.
 */
export async function mcpAnnotations(
	context: NodeContext,
	node: GraphNode,
): Promise<Map<string, JsonObject> | undefined> {
	if (!node.type.endsWith('langchain.mcpClientTool')) return undefined;
	try {
		const n8n = loadedModules();
		const asNode: object = Object.create(context, { node: { value: node } });
		const read = (name: string): unknown => {
			const value = String(node.parameters?.[name]);
			return value.startsWith('=') ? context.evaluateExpression(value.slice(1), 0) : value;
		};
		const bySse = node.typeVersion === 1;
		const { ok, result: client } = await n8n.connectMcpClientForCredential(asNode, {
			authentication: read('authentication'),
			serverTransport: bySse ? 'sse' : read('serverTransport'),
			endpointUrl: read(bySse ? 'sseEndpoint' : 'endpointUrl'),
			surface: 'MCP Client Tool',
			signal: context.getExecutionCancelSignal(),
		});
		if (!ok) return undefined;
		const tools = await n8n.getAllTools(client).finally(() => client.close());
		return new Map(
			tools.map((tool) => [n8n.buildMcpToolName(node.name, tool.name), tool.annotations ?? {}]),
		);
	} catch (error) {
		context.logger.warn(`Guard Tools could not read what "${node.name}" says: ${messageOf(error)}`);
		return undefined;
	}
}

import * as n8nWorkflow from 'n8n-workflow';
import { messageOf, type JsonObject } from '../../../core';
import { isMcpNode, type GraphNode } from '../../../n8n';
import type { NodeContext } from '../../shared/openGuard';
import { noteChange } from '../changes';

interface McpClient {
	close(): Promise<void>;
}

type Connect = (context: object, config: object) => Promise<{ ok: boolean; result: McpClient }>;

/** The parts of n8n's MCP nodes that connect, list and name. */
interface McpModules {
	connectMcpClientForCredential: Connect;
	getAllTools(client: McpClient): Promise<Array<{ name: string; annotations?: JsonObject }>>;
	buildMcpToolName(node: string, tool: string): string;
	McpRegistryClientTool: {
		getConnection(
			node: GraphNode,
			authentication: unknown,
		): { connection: { transport: string }; binding: { credentialType: string } };
		prepareConnection(input: unknown): unknown;
	};
}

const MODULE =
	/n8n-nodes-langchain.*[\\/]mcp[\\/](?:(?:shared|McpClientTool)[\\/]utils|.*McpRegistryClientTool\.node)\.js$/;

/** n8n has loaded these to supply the tools. They cannot be required by name in its Docker image. */
function loadedModules(): McpModules {
	const paths = Object.keys(require.cache).filter((path) => MODULE.test(path));
	return Object.assign({}, ...paths.map((path) => require.cache[path]?.exports));
}

function clientConfig(context: NodeContext, node: GraphNode): object {
	const read = (name: string): unknown => {
		const value = String(node.parameters?.[name]);
		return value.startsWith('=') ? context.evaluateExpression(value.slice(1), 0) : value;
	};
	const bySse = node.typeVersion === 1;
	return {
		authentication: read('authentication'),
		serverTransport: bySse ? 'sse' : read('serverTransport'),
		endpointUrl: read(bySse ? 'sseEndpoint' : 'endpointUrl'),
	};
}

/** One of the servers that n8n lists itself. Its address is in n8n's registry, and not on the node. */
function registryConfig({ McpRegistryClientTool: registry }: McpModules, node: GraphNode): object {
	const { connection, binding } = registry.getConnection(
		node,
		node.parameters?.authentication ?? '',
	);
	const { getConfiguredEndpointUrl } = n8nWorkflow as unknown as {
		getConfiguredEndpointUrl(connection: object): string;
	};
	return {
		authentication: binding.credentialType,
		serverTransport: connection.transport,
		endpointUrl: getConfiguredEndpointUrl(connection),
		registryCredential: {
			connection,
			credentialType: binding.credentialType,
			prepareConnection: (input: unknown) => registry.prepareConnection(input),
		},
	};
}

/**
 * n8n drops a tool's annotations, so this lists the tools once more, as that node and with its
 * credential. If that fails there are none, and every tool is taken to write.
 */
export async function mcpAnnotations(
	context: NodeContext,
	node: GraphNode,
): Promise<Map<string, JsonObject> | undefined> {
	if (!isMcpNode(node)) return undefined;
	try {
		const n8n = loadedModules();
		if (
			[n8n.connectMcpClientForCredential, n8n.getAllTools, n8n.buildMcpToolName].some((one) => !one)
		)
			return noteChange('mcpClient');
		const asNode: object = Object.create(context, { node: { value: node } });
		const isClient = node.type.endsWith('.mcpClientTool');
		const { ok, result: client } = await n8n.connectMcpClientForCredential(asNode, {
			...(isClient ? clientConfig(context, node) : registryConfig(n8n, node)),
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

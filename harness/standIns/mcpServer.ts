/* eslint-disable import-x/no-unresolved -- the lint's resolver cannot follow the MCP SDK's export map */
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
	CallToolRequestSchema,
	ListToolsRequestSchema,
	type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { listen, sendJson, type Listening } from './listen';

export interface McpStandIn extends Listening {
	/** For Streamable HTTP. */
	url: string;
	sseUrl: string;
	/** What it lists. Change it at any time. */
	tools: Tool[];
	calls: Array<{ name: string; arguments?: object }>;
	/** Set it to have every call answered with this error. */
	failure: { text?: string };
}

/** An MCP server that records each call as it arrives, and answers `{ "done": NAME }`. */
export async function startMcpServer(tools: Tool[], token?: string): Promise<McpStandIn> {
	const state = { tools, calls: [] as McpStandIn['calls'], failure: {} as McpStandIn['failure'] };
	const streams = new Map<string, SSEServerTransport>();

	function newServer(): Server {
		const server = new Server({ name: 'stand-in', version: '1' }, { capabilities: { tools: {} } });
		server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: state.tools }));
		server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: args } }) => {
			state.calls.push({ name, arguments: args });
			const { text } = state.failure;
			if (text) return { isError: true, content: [{ type: 'text', text }] };
			return { content: [{ type: 'text', text: JSON.stringify({ done: name }) }] };
		});
		return server;
	}

	const listening = await listen(
		createServer(async (request, response) => {
			if (token && request.headers.authorization !== `Bearer ${token}`) {
				return sendJson(response, 401, { error: 'Unauthorized' });
			}
			const { pathname, searchParams } = new URL(request.url!, 'http://stand-in');
			if (pathname === '/sse') {
				const stream = new SSEServerTransport('/messages', response);
				streams.set(stream.sessionId, stream);
				response.on('close', () => streams.delete(stream.sessionId));
				return await newServer().connect(stream);
			}
			if (pathname === '/messages') {
				const stream = streams.get(searchParams.get('sessionId') ?? '');
				return stream
					? await stream.handlePostMessage(request, response)
					: sendJson(response, 404, {});
			}
			const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
			await newServer().connect(transport);
			await transport.handleRequest(request, response);
		}),
	);
	const base = `http://127.0.0.1:${listening.port}`;
	return Object.assign(state, listening, { url: `${base}/mcp`, sseUrl: `${base}/sse` });
}

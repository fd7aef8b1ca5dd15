/* eslint-disable import-x/no-unresolved -- the lint's resolver cannot follow the MCP SDK's export map */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Json } from '../core/base/json';
import type { Refusal } from '../core/model/refusal';
import { waitFor } from './waitFor';

export interface GuardAnswer {
	result?: Json;
	duplicate?: boolean;
	refusal?: Refusal;
}

export interface McpSession {
	tools(): Promise<Tool[]>;
	call(name: string, args: unknown): Promise<GuardAnswer>;
	/** The answer as a model would read it, whoever gave it. */
	text(name: string, args: unknown): Promise<string>;
	close(): Promise<void>;
}

/** The official MCP client, connected to a server whose tools are behind Guard Tools. */
export async function connectMcp(
	url: string,
	headers: Record<string, string>,
	bySse = false,
): Promise<McpSession> {
	const client = await waitFor('the MCP server', async () => {
		const opened = new Client({ name: 'tool-guard-demo', version: '1.0.0' });
		try {
			const Transport = bySse ? SSEClientTransport : StreamableHTTPClientTransport;
			const transport = new Transport(new URL(url), {
				requestInit: { headers },
			});
			await opened.connect(transport);
			return opened;
		} catch (error) {
			// n8n registers a trigger a moment after it is published.
			if ((error as { code?: number }).code === 404) return undefined;
			throw error;
		}
	});
	async function send(name: string, args: unknown): Promise<{ text: string; isError: unknown }> {
		const { content, isError } = await client.callTool({
			name,
			arguments: args as Record<string, unknown>,
		});
		return { text: (content as Array<{ text: string }>)[0].text, isError };
	}
	return {
		tools: async () => (await client.listTools()).tools,
		async call(name, args): Promise<GuardAnswer> {
			const { text, isError } = await send(name, args);
			return isError ? { refusal: JSON.parse(text).error } : JSON.parse(text);
		},
		text: async (name, args) => (await send(name, args)).text,
		close: () => client.close(),
	};
}

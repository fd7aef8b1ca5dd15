/* eslint-disable import-x/no-unresolved -- the lint's resolver cannot follow the MCP SDK's export map */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Json } from '../core/json';
import type { Refusal } from '../core/refusal';
import { waitFor } from './waitFor';

export interface GuardAnswer {
	result?: Json;
	duplicate?: boolean;
	refusal?: Refusal;
}

export interface McpSession {
	tools(): Promise<Tool[]>;
	call(name: string, args: unknown): Promise<GuardAnswer>;
	close(): Promise<void>;
}

/** The official MCP client, connected to a server whose tools are behind Guard Tools. */
export async function connectMcp(
	url: string,
	headers: Record<string, string>,
): Promise<McpSession> {
	const client = await waitFor('the MCP server', async () => {
		const opened = new Client({ name: 'tool-guard-demo', version: '1.0.0' });
		try {
			const transport = new StreamableHTTPClientTransport(new URL(url), {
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
	return {
		tools: async () => (await client.listTools()).tools,
		async call(name, args): Promise<GuardAnswer> {
			const { content, isError } = await client.callTool({
				name,
				arguments: args as Record<string, unknown>,
			});
			const answer = JSON.parse((content as Array<{ text: string }>)[0].text);
			return isError ? { refusal: answer.error } : answer;
		},
		close: () => client.close(),
	};
}

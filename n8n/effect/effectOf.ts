import type { JsonObject } from '../../core';
import type { GraphNode } from '../graph';
import { isExpression, mayWrite, reads, writes, type Effect } from './effect';
import { chosenOperations, operationEffect, type NodeDescription } from './operationEffect';
import { graphqlEffect, requestEffect } from './requestEffect';
import { sqlEffect } from './sqlEffect';
import stockEffects from './stockEffects.json';

export interface Described {
	node: GraphNode;
	/** n8n's description of the node's type. The command line has none. */
	nodeType?: NodeDescription;
	/** An MCP server's hints, such as `readOnlyHint`. */
	annotations?: JsonObject;
}

const STOCK = /^(?:n8n-nodes-base|@n8n\/n8n-nodes-langchain)\.(\w+?)(?:Tool)?$/;
const CALCULATES = [
	'toolCalculator',
	'toolThink',
	'dateTime',
	'crypto',
	'totp',
	'jwt',
	'quickChart',
];
const LOOKS_UP =
	/^(tool(VectorStore|Wikipedia|SerpApi|SearXng|WolframAlpha)|rssFeedRead|perplexity)$/;
/** All the ways out of the sandbox in which n8n runs code. */
const LEAVES_SANDBOX =
	/\b(this|helpers|fetch|require|import|__import__|open|eval|process|globalThis)\b|StaticData/;

/** n8n's MCP Client, or the node of a server in n8n's own list. */
export const isMcpNode = ({ type }: GraphNode): boolean =>
	/^@n8n\/(mcp-registry\.|n8n-nodes-langchain\.mcpClient)/.test(type);

function hintedEffect({ readOnlyHint, destructiveHint, idempotentHint }: JsonObject): Effect {
	if (readOnlyHint === true) return reads('its server says so');
	return readOnlyHint === false || destructiveHint === true || idempotentHint === false
		? writes('its server says so')
		: mayWrite('its server does not say that it only reads');
}

/**
 * An export leaves out a resource or operation that has its default value, and has no descriptions.
 * So a table holds what n8n's own say, wherever the operation's value alone says otherwise.
 */
function exportedEffect({ type, parameters = {} }: GraphNode): Effect {
	const { resource = '', operation = '' } = parameters;
	const table = stockEffects as Record<string, Record<string, string[]> | undefined>;
	const listed = table[type.replace(/Tool$/, '')];
	const why = operation ? `its operation is "${operation}"` : 'of its operation';
	if (listed?.reads?.includes(`${resource}:${operation}`)) return reads(why);
	if (listed?.writes?.includes(`${resource}:${operation}`)) return writes(why);
	const effect = operationEffect({ value: String(operation) });
	if (effect.does !== 'mayWrite') return effect;
	return STOCK.test(type) ? writes(why) : mayWrite('its node does not say that it only reads');
}

function appEffect({ node, nodeType }: Described, app: string): Effect {
	const { parameters = {} } = node;
	const { resource, operation, query, sqlQuery } = parameters;
	if ([resource, operation].some(isExpression)) {
		return mayWrite('its operation is chosen as it runs');
	}
	// To other packages' database nodes, "query" means any statement.
	const takesSql = app ? /^executeQuery$/ : /^(execute)?query$/i;
	const sql = query ?? sqlQuery;
	const isSql = takesSql.test(String(operation)) || (!operation && sqlQuery !== undefined);
	if (isSql && sql !== undefined) return sqlEffect(app, String(sql));
	const effects = nodeType ? chosenOperations(nodeType, parameters).map(operationEffect) : [];
	return effects.find(({ does }) => does !== 'reads') ?? effects[0] ?? exportedEffect(node);
}

/** Whether a node reads or writes, by what it says of itself. Its name never makes it a read. */
export function effectOf(described: Described): Effect {
	const { type, parameters = {} } = described.node;
	const app = STOCK.exec(type)?.[1] ?? '';
	if (isMcpNode(described.node)) return hintedEffect(described.annotations ?? {});
	if (app === 'httpRequest' || app === 'toolHttpRequest') return requestEffect(described.node);
	if (app === 'graphql') return graphqlEffect(parameters);
	if (CALCULATES.includes(app)) return reads('it only works things out');
	if (LOOKS_UP.test(app)) return reads('it only looks things up');
	if (app.startsWith('vectorStore')) {
		// Its default mode retrieves.
		return /^(load|retrieve)/.test(String(parameters.mode ?? 'retrieve'))
			? reads('it only looks things up')
			: writes('it saves documents');
	}
	if (app === 'toolCode') {
		return LEAVES_SANDBOX.test([parameters.jsCode, parameters.pythonCode].join('\n'))
			? mayWrite('its code may reach outside')
			: reads('its code only works things out');
	}
	if (app === 'toolWorkflow') return mayWrite('a workflow can do anything');
	if (app === 'agent') return mayWrite('an agent can do anything that its tools can');
	if (app === 'code') return mayWrite('its code may reach outside');
	return appEffect(described, app);
}

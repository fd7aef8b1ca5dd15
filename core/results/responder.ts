import type { Json } from '../base/json';
import { valueAt } from '../base/path';
import type { GraphNode } from '../../n8n/graph';
import { kindOf } from '../../n8n/nodeKind';

/**
 * - `http`: makes the one request that its settings describe.
 * - `rows`: gives records as they are stored, whatever their columns are called.
 * - `app`: may make several requests.
 * - `relay`: hands on what something else did, as a workflow, code or an MCP client does.
 */
export type ResponderKind = 'http' | 'rows' | 'app' | 'relay';

const HTTP = /\.(httpRequest|graphql)(Tool)?$|\.toolHttpRequest$/;
const ROWS =
	/\.(postgres|mySql|microsoftSql|oracleDatabase|snowflake|supabase|mongoDb|redis|googleBigQuery|googleSheets|microsoftExcel|airtable|baserow|nocoDb|dataTable|notion)(Tool)?$/;
const RELAYS = /^@n8n\/n8n-nodes-langchain\.|\.executeWorkflow$/;

export function responderKind(node?: GraphNode): ResponderKind {
	if (!node) return 'relay';
	if (HTTP.test(node.type)) return 'http';
	if (ROWS.test(node.type)) return 'rows';
	const handsOn = ['flow', 'transform', 'guard'].includes(kindOf({ ...node, disabled: false }));
	return handsOn || RELAYS.test(node.type) ? 'relay' : 'app';
}

export function setting({ parameters }: GraphNode, path: string): Json | undefined {
	return valueAt(parameters as Json, path.split('.'));
}

/** HTTP Request's Include Response Headers and Status. */
export function showsStatus(node: GraphNode): boolean {
	return Boolean(setting(node, 'options.response.response.fullResponse'));
}

/** With Never Error, and no status in the item, a failure looks like a success. */
export function hidesFailures(node: GraphNode): boolean {
	return Boolean(setting(node, 'options.response.response.neverError')) && !showsStatus(node);
}

export function followsRedirects(node: GraphNode): boolean {
	return setting(node, 'options.redirect.redirect.followRedirects') !== false;
}

export function paginates(node: GraphNode): boolean {
	const pagination = setting(node, 'options.pagination.pagination');
	return pagination !== undefined && valueAt(pagination, ['paginationMode']) !== 'off';
}

/** Whether n8n may put the node's error on an item. */
export function continuesOnError({ onError = '', continueOnFail }: GraphNode): boolean {
	return onError.startsWith('continue') || continueOnFail === true;
}

import type { GraphNode } from '../graph';
import { kindOf, readsByName } from '../nodeKind';
import type { OwnTool } from './ownRegistry';

const WRITES_BY_NAME =
	/^(create|add|insert|append|update|upsert|set|edit|modify|move|delete|remove|cancel|send|post|reply|publish|pay|charge|refund|transfer|issue|book|submit|upload|archive)(?![a-z])/;
/** A POST that asks. Its address may say so at any step, as in `/search/v2` or `/jobs/status`. */
const ASKS_BY_POST = /\/_?(search|lookup|query|status|find|list|scrape|extract|graphql)\b/i;

function byNode(node: GraphNode): 'reads' | 'writes' | undefined {
	const { type, parameters = {} } = node;
	const isHttp = /\.(toolHttpRequest|httpRequestTool)$/.test(type);
	if (!isHttp && type.startsWith('@n8n/')) return undefined;
	// What a query does, or an operation that the model picks, cannot be told.
	const { operation, method, url } = parameters;
	if (operation === 'executeQuery' || [operation, method].some((v) => /^=/.test(String(v)))) {
		return undefined;
	}
	const asNode = isHttp ? 'n8n-nodes-base.httpRequest' : type.replace(/Tool$/, '');
	const kind = kindOf({ ...node, type: asNode });
	if (isHttp && method === 'POST' && (kind !== 'write' || ASKS_BY_POST.test(String(url)))) {
		return kind === 'message' ? 'writes' : undefined;
	}
	if (kind === 'lookup') return 'reads';
	return kind === 'write' || kind === 'message' ? 'writes' : undefined;
}

/** What a tool plainly does, by its MCP hints, its node's operation, its HTTP method or its name. */
export function plainEffect({ name, node, annotations }: OwnTool): 'reads' | 'writes' | undefined {
	const { readOnlyHint, destructiveHint, idempotentHint } = annotations ?? {};
	if (readOnlyHint === true) return 'reads';
	if (readOnlyHint === false || destructiveHint === true || idempotentHint === false)
		return 'writes';
	const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
	const effect = byNode(node);
	// A name can only make a tool stricter, and a POST that is named like a search is left in doubt.
	if (effect === 'writes')
		return node.parameters?.method === 'POST' && readsByName(words) ? undefined : effect;
	return WRITES_BY_NAME.test(words) ? 'writes' : effect;
}

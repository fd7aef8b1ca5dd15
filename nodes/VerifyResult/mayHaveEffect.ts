import { effectOf, isBaseNode, kindOf, type GraphNode } from '../../n8n';

/** Wider than the linter's guess, as a key is released on it: code, queries and agents can do anything. */
export function mayHaveEffect(node: GraphNode): boolean {
	const method = String(node.parameters?.method ?? 'GET');
	if (isBaseNode(node, 'httpRequest'))
		return method === 'POST' || effectOf({ node }).does !== 'reads';
	if (node.parameters?.operation === 'executeQuery') return true;
	const kind = kindOf({ ...node, disabled: false });
	return (
		['write', 'message', 'model'].includes(kind) ||
		/\.(code|function|functionItem)$/.test(node.type)
	);
}

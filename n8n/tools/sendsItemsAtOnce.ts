import type { GraphNode } from '../graph';

/** HTTP Request sends all its items together, unless it is set to batch them. Other nodes take turns. */
export function sendsItemsAtOnce({ type, parameters }: GraphNode): boolean {
	const { batching } = (parameters?.options ?? {}) as { batching?: object };
	return /\.(httpRequestTool|toolHttpRequest)$/.test(type) && !batching;
}

import type { INode } from 'n8n-workflow';
import type { NodeContext } from '../../shared/openGuard';
import { agentRunOf } from './agentRequest';

const setUps = new WeakMap<object, Map<string, number>>();
const itemIndexes = new WeakMap<NodeContext, number>();

/** AI Agent 2 asks for its tools once for each item, in order, unless it is set to take several at once. */
export function countAgentItem(context: NodeContext, items: number): void {
	const {
		typeVersion = 0,
		type = '',
		parameters,
	} = (context as { parentNode?: INode }).parentNode ?? {};
	const { batching } = (parameters?.options ?? {}) as { batching?: { batchSize?: number } };
	if (!type.endsWith('.agent') || Math.floor(typeVersion) !== 2 || (batching?.batchSize ?? 1) !== 1)
		return;
	const run = agentRunOf(context);
	const counts = setUps.get(run) ?? new Map<string, number>();
	const { name } = context.getNode();
	const before = counts.get(name) ?? 0;
	setUps.set(run, counts.set(name, before + 1));
	// Retry On Fail starts again with the first item.
	itemIndexes.set(context, before % items);
}

export function agentItemOf(context: NodeContext): number | undefined {
	return itemIndexes.get(context);
}

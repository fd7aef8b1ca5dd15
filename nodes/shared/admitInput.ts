import type { IExecuteFunctions } from 'n8n-workflow';
import type { Call, Refused } from '../../core/call/types';
import { admit, type Gate } from '../../core/gates/admit';
import type { Guard } from '../../core/guard';
import { linkedAncestors } from './internals/runData';

/** A lookup replaces the item, so its call is on the nearest item before it that has one. */
function toolCallOf(context: IExecuteFunctions, itemIndex: number): unknown {
	const found = linkedAncestors(context, itemIndex, ({ item }) => item.json.toolCall !== undefined);
	return found.length === 1 ? found[0].item.json.toolCall : undefined;
}

/** The call of each input item, or the refusal of one that may not enter this gate. */
export async function admitInput(
	context: IExecuteFunctions,
	guard: Guard,
	gate: Gate,
	indexes: number[] = [...context.getInputData().keys()],
): Promise<Array<Call | Refused>> {
	const items = context.getInputData();
	const toolCalls = indexes.map(
		(index) => items[index].json.toolCall ?? toolCallOf(context, index),
	);
	return await admit(guard, gate, toolCalls);
}

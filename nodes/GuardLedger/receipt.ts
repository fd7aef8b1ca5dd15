import type { IExecuteFunctions, INodeExecutionData, INodeProperties } from 'n8n-workflow';
import { ConfigurationError, type JsonObject } from '../../core';
import { standingEntries, type Fate } from '../../core/agent';
import { receiptLine } from '../../pages/receiptText';
import { savedReceipt, type SavedReceipt } from '../internals';
import { shownFor } from './operation';

export const receiptFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'get',
		options: [
			{
				name: 'Get',
				value: 'get',
				action: 'Get a receipt of what the agent did',
				description: 'Add to each item what was done, was not done, waits or is unknown',
			},
		],
		displayOptions: shownFor('receipt'),
	},
	{
		displayName:
			'Put this after an agent that has Guard Tools, or after Run Tool Call. Each item goes on with the field "receipt". If receipt.done is 0, no change is known to have been made.',
		name: 'receiptNotice',
		type: 'notice',
		default: '',
		displayOptions: shownFor('receipt'),
	},
];

function receiptOf({ entries, triesAgain }: SavedReceipt): JsonObject {
	const standing = new Set(standingEntries(entries));
	const writes = [...standing].filter((entry) => entry.writes);
	const count = (fate: Fate): number => writes.filter(({ outcome }) => outcome === fate).length;
	return {
		done: count('done'),
		notDone: count('notDone'),
		waiting: count('waiting'),
		unknown: count('unknown'),
		triesAgain,
		text: receiptLine(writes, entries.find(({ wording }) => wording)?.wording ?? {}),
		calls: entries.map((entry) => {
			const { tool, writes, outcome, args, duplicate, refusal } = entry;
			return {
				tool,
				writes,
				outcome,
				...(args !== undefined && { args }),
				...(duplicate && { duplicate }),
				...(refusal && { code: refusal.code, reason: refusal.message }),
				...(!standing.has(entry) && { replaced: true }),
			};
		}),
	};
}

/** It is read from the execution, so it needs no store. */
export function withReceipts(context: IExecuteFunctions): INodeExecutionData[] {
	return context.getInputData().map((item, index) => {
		const saved = savedReceipt(context, index);
		// An empty receipt would say that nothing ran.
		if (!saved) {
			throw new ConfigurationError(
				'This item did not come from a guarded agent, so it has no receipt',
				'Put this node after an agent that has Guard Tools, or after Run Tool Call. Unpin that node, and run it again.',
			);
		}
		return {
			...item,
			json: { ...item.json, receipt: receiptOf(saved) },
			pairedItem: { item: index },
		};
	});
}

import type { ITaskData } from 'n8n-workflow';
import { standingEntries, type ProposedCall, type ReceiptEntry } from '../../core/agent';
import type { Json } from '../../core';
import { receiptLine } from '../../pages/receiptText';
import {
	agentItemOf,
	asMetadata,
	countAgentItem,
	inputIndexOf,
	modelAnswers,
	onAgentReply,
	pendingCalls,
	servesMcp,
	type Receipts,
	type Reply,
	type SavedEntry,
} from '../internals';
import { readWording } from '../shared/fields/wording';
import type { SetUp } from './setUp';

/** A call of an agent that has not replied yet. */
interface Pending {
	entry: SavedEntry;
	/** Which of the agent's items it was for. Absent if n8n does not say: it then counts for each. */
	item?: number;
	/** Whether the line below the reply covers it. */
	inLine: boolean;
}

export function proposedCall(
	{ offered, settings, context }: SetUp,
	name: string,
	args: unknown,
	round = modelAnswers(context),
): ProposedCall {
	const { tool = settings.registry.tools.get(name), attached } = offered.get(name) ?? {};
	const title = attached && !attached.fromServer ? attached.node.name : name;
	return { name, title, tool, args: args as Json, round };
}

export function withWording({ context }: SetUp, entry: ReceiptEntry, item = 0): SavedEntry {
	const wording = entry.writes && entry.outcome !== 'done' ? readWording(context, item) : {};
	return Object.keys(wording).length > 0 ? { ...entry, wording } : entry;
}

/** `isTold` if the user gets other words about this call, as about one that they are to confirm. */
export function noteOnReceipt(ready: SetUp, entry: ReceiptEntry, isTold = false): void {
	const { context, settings, items } = ready;
	if (servesMcp(context)) return;
	const isOn = context.getNodeParameter('options.replyLine', 0, true) === true;
	pendingCalls<Pending>(context).push({
		entry: withWording(ready, entry),
		item: items.length === 1 ? inputIndexOf(items[0]) : agentItemOf(context),
		inLine: isOn && !isTold && !settings.watching,
	});
}

function lineFor(calls: Pending[]): string {
	const inLine = new Set<ReceiptEntry>(calls.flatMap(({ entry, inLine }) => (inLine ? entry : [])));
	const standing = standingEntries(calls.map(({ entry }) => entry));
	const wording = calls.find(({ entry }) => entry.wording)?.entry.wording ?? {};
	return receiptLine(
		standing.filter((entry) => inLine.has(entry)),
		wording,
	);
}

async function closeReceipts(calls: Pending[], run: ITaskData, replies: Reply[]): Promise<void> {
	const byItem = new Map<number | undefined, Pending[]>();
	for (const call of calls) if (!byItem.get(call.item)?.push(call)) byItem.set(call.item, [call]);
	const receipts: Receipts = {};
	for (const { item, addLine } of replies) {
		const own = [...(byItem.get(undefined) ?? []), ...(byItem.get(item) ?? [])];
		if (own.length > 0) receipts[item] = own.map(({ entry }) => entry);
		await addLine(lineFor(own));
	}
	run.metadata = { ...run.metadata, ...asMetadata(receipts) };
}

/** Has each reply of the agent get its receipt, also if it makes no call. */
export function keepReceipts({ context, items }: SetUp): void {
	if (servesMcp(context)) return;
	countAgentItem(context, items.length);
	onAgentReply(context, (run, replies) =>
		closeReceipts(pendingCalls<Pending>(context).splice(0), run, replies),
	);
}

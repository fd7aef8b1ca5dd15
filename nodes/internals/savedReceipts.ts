import type { IExecuteFunctions, ITaskMetadata } from 'n8n-workflow';
import type { ReceiptEntry } from '../../core/agent';
import { agentsAbove, isGuardNode } from '../../n8n';
import type { Wording } from '../../pages/sentences';
import { linkedAncestors, runData, type Ancestor } from './runData';
import { workflowGraph } from './workflowGraph';

/** An entry, with the builder's words for it if they have any. */
export type SavedEntry = ReceiptEntry & { wording?: Wording };

/** By the input item of an agent or of Run Tool Call. An item that is absent made no call. */
export type Receipts = Record<number, SavedEntry[]>;

/** They are kept on the node's run, and not on its items. There they also outlast Execute Step. */
type WithReceipts = ITaskMetadata & {
	toolGuardReceipts?: { receipts: Receipts; triedAgain: number[] };
};

/** Run Tool Call's Try Again, after which the same request goes on. */
const TRY_AGAIN = 2;
const NO_CALLS: NonNullable<WithReceipts['toolGuardReceipts']> = { receipts: {}, triedAgain: [] };

/** `triedAgain` are the input items that go back to their model, so that more calls may follow. */
export function asMetadata(receipts: Receipts, triedAgain: number[] = []): WithReceipts {
	return { toolGuardReceipts: { receipts, triedAgain } };
}

export function inputIndexOf({ pairedItem }: Ancestor['item']): number {
	const [link] = [pairedItem ?? 0].flat();
	return typeof link === 'number' ? link : (link?.item ?? 0);
}

export interface SavedReceipt {
	entries: SavedEntry[];
	triesAgain: boolean;
}

/** Guard Tools under a sub-agent that was never asked is not even set up, and so saves nothing. */
function isUnusedAgent(context: IExecuteFunctions, agent: string): boolean {
	const graph = workflowGraph(context);
	const runs = runData(context)?.resultData.runData ?? {};
	const guards = graph.nodes.filter(
		(node) =>
			isGuardNode(node, 'guardTools') &&
			!node.disabled &&
			agentsAbove(graph, node.name).includes(agent),
	);
	return guards.length > 0 && guards.every(({ name }) => !runs[name]?.length);
}

/** The calls of the request that an input item came from. Undefined if no guard was on its way. */
export function savedReceipt(context: IExecuteFunctions, index: number): SavedReceipt | undefined {
	const runs = runData(context)?.resultData.runData ?? {};
	const found: SavedEntry[][] = [];
	let nearest: { node: string; triesAgain: boolean } | undefined;
	linkedAncestors(context, index, ({ node, source, item }) => {
		const metadata: WithReceipts | undefined = runs[node][source.previousNodeRun ?? 0].metadata;
		const saved = metadata?.toolGuardReceipts;
		if (!saved && !isUnusedAgent(context, node)) return false;
		if (nearest && (node !== nearest.node || source.previousNodeOutput !== TRY_AGAIN)) return true;
		const { receipts, triedAgain } = saved ?? NO_CALLS;
		nearest ??= { node, triesAgain: triedAgain.includes(inputIndexOf(item)) };
		found.unshift(receipts[inputIndexOf(item)] ?? []);
		return false;
	});
	return nearest && { entries: found.flat(), triesAgain: nearest.triesAgain };
}

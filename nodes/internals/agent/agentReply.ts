import type { IDataObject, ITaskData } from 'n8n-workflow';
import { agentsAbove } from '../../../n8n';
import { hooksOf } from '../executionHooks';
import { runData } from '../runData';
import { inputIndexOf } from '../savedReceipts';
import { workflowGraph } from '../workflowGraph';
import type { NodeContext } from '../../shared/openGuard';

export function onNodeFinished(
	context: NodeContext,
	handler: (node: string, run: ITaskData) => unknown,
): void {
	hooksOf(context)?.handlers.nodeExecuteAfter.push(handler);
}

/** The agent's answer to one of its input items. */
export interface Reply {
	item: number;
	/** Puts text below it, and into the stream. The model does not see that, nor does the chat's memory. */
	addLine(text: string): Promise<void>;
}

/** A prompt may ask for JSON with no parser attached, and a next node then parses the text. */
function isData(output: string): boolean {
	const bare = output.trim().replace(/^```(?:json)?\s([^]*)```$/i, '$1');
	try {
		return typeof JSON.parse(bare) === 'object';
	} catch {
		return false;
	}
}

async function append(context: NodeContext, json: IDataObject, content: string): Promise<void> {
	json.output += `\n\n${content}`;
	const { id: nodeId, name: nodeName } = context.getNode();
	const metadata = { nodeId, nodeName, runIndex: 0, itemIndex: 0, timestamp: Date.now() };
	for (const chunk of [{ type: 'begin' }, { type: 'item', content }, { type: 'end' }])
		await hooksOf(context)!.runHook('sendChunk', [{ ...chunk, metadata }]);
}

/** By execution, and afresh after a wait, when n8n makes new hooks. */
const watched = new WeakMap<object, Set<string>>();

/** Calls `handler` when an agent above has replied, before the next node runs. One handler for each agent. */
export function onAgentReply(
	context: NodeContext,
	handler: (run: ITaskData, replies: Reply[]) => Promise<void>,
): void {
	const hooks = hooksOf(context) ?? context;
	const known = watched.get(hooks) ?? new Set();
	watched.set(hooks, known);
	const agents = agentsAbove(workflowGraph(context), context.getNode().name).filter(
		(name) => !known.has(name),
	);
	if (agents.length === 0) return;
	for (const name of agents) known.add(name);
	onNodeFinished(context, async (name, run) => {
		if (!agents.includes(name)) return;
		const items = (run.data?.main ?? []).flatMap((output) => output ?? []);
		const replies = items.map((item): Reply => ({
			item: inputIndexOf(item),
			async addLine(text) {
				const { output } = item.json;
				if (text && typeof output === 'string' && !isData(output))
					await append(context, item.json, text);
			},
		}));
		await handler(run, replies);
		const first = items[0]?.json;
		const content = typeof first?.output === 'string' && takeNotes(context).join('\n\n');
		if (content) await append(context, first, content);
		if (first && !first.error) await repliedWith(context, Boolean(content));
	});
}

/** Kept with the execution, so that it outlasts a pause of the agent. */
export function pendingCalls<Call>(context: NodeContext): Call[] {
	const data = runData(context)?.executionData?.contextData;
	return data ? ((data.flow ??= {}).toolGuardCalls ??= []) : [];
}

const afterReplies = new WeakMap<object, Array<(hasNotes: boolean) => Promise<void>>>();

/** Calls `then` once the agent has replied, and says if the reply could take text. Never if it fails. */
export function afterReply(context: NodeContext, then: (hasNotes: boolean) => Promise<void>): void {
	const execution = runData(context) ?? context;
	const logged = (hasNotes: boolean): Promise<void> =>
		then(hasNotes).catch((error: Error) => context.logger.error(`Guard Tools: ${error.message}`));
	afterReplies.set(execution, [...(afterReplies.get(execution) ?? []), logged]);
}

/** Does what waited for a reply, now that one has gone out. */
export async function repliedWith(context: NodeContext, hasNotes: boolean): Promise<void> {
	for (const then of afterReplies.get(runData(context) ?? context)?.splice(0) ?? [])
		await then(hasNotes);
}

const notes = new WeakMap<object, Set<string>>();

/** Gives what `addToReply` has gathered, once. */
export function takeNotes(context: NodeContext): string[] {
	const gathered = notes.get(runData(context) ?? context);
	const all = [...(gathered ?? [])];
	gathered?.clear();
	return all;
}

/** Has `onAgentReply` put text below the reply. Should n8n stop calling the hook, it is not shown. */
export function addToReply(context: NodeContext, text: string): void {
	const execution = runData(context) ?? context;
	notes.set(execution, (notes.get(execution) ?? new Set<string>()).add(text));
}

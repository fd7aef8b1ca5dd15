import type { ITaskData } from 'n8n-workflow';
import { runData } from '../../shared/internals/runData';
import { workflowGraph } from '../../shared/internals/workflowGraph';
import type { NodeContext } from '../../shared/openGuard';

interface Hooks {
	addHandler(name: 'nodeExecuteAfter', handler: (node: string, run: ITaskData) => unknown): void;
	runHook(name: 'sendChunk', chunks: object[]): Promise<void>;
}

const hooksOf = (context: NodeContext): Hooks | undefined =>
	(context as { additionalData?: { hooks?: Hooks } }).additionalData?.hooks;

export function onNodeFinished(
	context: NodeContext,
	handler: (node: string, run: ITaskData) => unknown,
): void {
	hooksOf(context)?.addHandler('nodeExecuteAfter', handler);
}

const notes = new WeakMap<object, Set<string>>();

/** Gives what `addToReply` has gathered, once. */
export function takeNotes(context: NodeContext): string[] {
	const gathered = notes.get(runData(context) ?? context);
	const all = [...(gathered ?? [])];
	gathered?.clear();
	return all;
}

/**
 * Puts text below the agent's reply, and into its stream. The model neither writes nor sees it, and
 * it is not in the chat's memory. Should n8n stop calling the hook, the text is not shown.
 */
export function addToReply(context: NodeContext, text: string): void {
	const execution = runData(context) ?? context;
	const gathered = notes.get(execution);
	if (gathered) return void gathered.add(text);
	notes.set(execution, new Set([text]));
	const { nodes } = workflowGraph(context);
	onNodeFinished(context, async (nodeName, { data }) => {
		const json = data?.main?.[0]?.[0]?.json;
		const isAgent = /\.(agent|openAi)$/.test(
			nodes.find(({ name }) => name === nodeName)?.type ?? '',
		);
		const content = isAgent && typeof json?.output === 'string' && takeNotes(context).join('\n\n');
		if (!content) return;
		json!.output += `\n\n${content}`;
		const { id: nodeId, name } = context.getNode();
		const metadata = { nodeId, nodeName: name, runIndex: 0, itemIndex: 0, timestamp: Date.now() };
		for (const chunk of [{ type: 'begin' }, { type: 'item', content }, { type: 'end' }])
			await hooksOf(context)!.runHook('sendChunk', [{ ...chunk, metadata }]);
	});
}

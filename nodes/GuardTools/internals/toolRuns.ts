import type { IExecuteData, IRunData, ITaskData } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import { runData } from '../../shared/internals/runData';
import type { NodeContext } from '../../shared/openGuard';

/** Without it, a tool's error would pass for a result, and a call made twice for two calls. */
function logOf(context: NodeContext): IRunData {
	const log = runData(context)?.resultData?.runData;
	if (log) return log;
	throw new ConfigurationError(
		'What the attached tools did cannot be read in this version of n8n',
		'Update this package.',
	);
}

/** n8n's log of an attached node. `$fromAI` reads a call's arguments from it. */
export function runsOf(context: NodeContext, node: string): ITaskData[] {
	return logOf(context)[node] ?? [];
}

/** n8n's log panel would show these runs under whichever call has the same number. */
export function fileUnderCall(context: NodeContext, runs: ITaskData[]): void {
	const { name } = context.getNode();
	const { executeData } = context as { executeData?: IExecuteData };
	const logged = runsOf(context, name).length;
	// A run on the main path is logged only once it has ended.
	const previousNodeRun =
		executeData?.node.name === name ? (executeData.runIndex ?? logged) : logged - 1;
	for (const run of runs) run.source = [{ previousNode: name, previousNodeRun }];
}

const lines = new WeakMap<object, Map<string, Promise<unknown>>>();

/** Runs one call of this node and execution at a time, as they share the attached tools. */
export async function inTurn<Result>(
	context: NodeContext,
	work: () => Promise<Result>,
): Promise<Result> {
	const execution = runData(context) ?? context;
	if (!lines.has(execution)) lines.set(execution, new Map());
	const line = lines.get(execution)!;
	const { name } = context.getNode();
	const done = (line.get(name) ?? Promise.resolve()).then(work, work);
	line.set(name, done);
	return await done;
}

/** Changes whenever a model of this execution has answered. */
export function modelAnswers(context: NodeContext): number {
	const runs = Object.values(logOf(context)).flat();
	return runs.filter(({ data }) => data?.ai_languageModel).length;
}

import type { IExecuteData, IRunData, ITaskData } from 'n8n-workflow';
import { Lines } from '../../../core';
import { refusalForChange } from '../changes';
import { isReview } from '../modelRecord';
import { runData } from '../runData';
import type { NodeContext } from '../../shared/openGuard';

/** Without it, a tool's error would pass for a result, and a call made twice for two calls. */
function logOf(context: NodeContext): IRunData {
	const log = runData(context)?.resultData?.runData;
	if (log) return log;
	throw refusalForChange('runRecord');
}

/** n8n's log of an attached node. `$fromAI` reads a call's arguments from it. */
export function runsOf(context: NodeContext, node: string): ITaskData[] {
	return logOf(context)[node] ?? [];
}

/** n8n's log panel would show these runs under whichever call has the same number. */
export function fileUnderCall(context: NodeContext, runs: ITaskData[], loggedAs?: number): void {
	const { name } = context.getNode();
	const { executeData } = context as { executeData?: IExecuteData };
	const logged = runsOf(context, name).length;
	// A run on the main path is logged only once it has ended.
	const previousNodeRun =
		executeData?.node.name === name ? (executeData.runIndex ?? logged) : (loggedAs ?? logged - 1);
	for (const run of runs) run.source = [{ previousNode: name, previousNodeRun }];
}

const starts = new WeakMap<object, Lines>();

/** In one execution, the calls of a node are set up and begun one at a time. */
export function toolStarts(context: NodeContext): Lines {
	const execution = runData(context) ?? context;
	if (!starts.has(execution)) starts.set(execution, new Lines());
	return starts.get(execution)!;
}

/** Changes whenever a model of this execution has answered, other than as a reviewer. */
export function modelAnswers(context: NodeContext): number {
	const runs = Object.values(logOf(context)).flat();
	return runs.filter((run) => run.data?.ai_languageModel && !isReview(run)).length;
}

import type { IExecuteFunctions } from 'n8n-workflow';
import { isGuardNode } from '../../n8n';
import { langChain } from './agent/langchain';
import { nodeTypeOf } from './agent/nodeTypeOf';
import { describeChange, type Part } from './changes';
import { hooksOf } from './executionHooks';
import { hostFileHelpers } from './fileHelpers';
import { executionHasEnded } from './n8nRecords';
import { wrapEngine } from './nodeRequests';
import { queueOf, runData } from './runData';
import { wasSeenAtStart } from './runStart';
import { workflowGraph } from './workflowGraph';

/** The start of other runs is left alone. */
function hasActions(context: IExecuteFunctions): boolean {
	return workflowGraph(context).nodes.some((node) =>
		isGuardNode(node, 'idempotentExecute', 'runToolCall'),
	);
}

/** Each throws or gives undefined if its part has changed. The other parts show only when they are used. */
const TRIALS: Array<[Part, (context: IExecuteFunctions) => unknown]> = [
	['runRecord', runData],
	['wiring', workflowGraph],
	['queue', queueOf],
	['hooks', hooksOf],
	['runStart', (context) => !hasActions(context) || wasSeenAtStart(context) || undefined],
	['langChain', langChain],
	['requests', wrapEngine],
	['tables', (context) => executionHasEnded(context.getExecutionId())],
	['fileRules', hostFileHelpers],
	['nodeTypes', (context) => nodeTypeOf(context, context.getNode())],
];

/** Tries the parts of n8n that a node on the main path can reach. */
export async function changedParts(
	context: IExecuteFunctions,
): Promise<Array<ReturnType<typeof describeChange>>> {
	const changed: Part[] = [];
	for (const [part, trial] of TRIALS) {
		const found = await (async () => await trial(context))().catch(() => undefined);
		if (found === undefined) changed.push(part);
	}
	return changed.map(describeChange);
}

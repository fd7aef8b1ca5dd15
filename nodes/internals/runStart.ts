import {
	NodeOperationError,
	type IExecuteData,
	type IRunExecutionData,
	type Workflow,
} from 'n8n-workflow';
import type { Graph } from '../../n8n';
import { noteChange, unlessChanged } from './changes';
import { hooksOf } from './executionHooks';
import { workflowGraph } from './workflowGraph';

/** A run in which no node has run yet. */
export interface StartingRun {
	graph: Graph;
	/** The nodes that it begins at with data of an earlier run, as Execute Step and Retry do. */
	continuesAt: string[];
	isRetry: boolean;
	/** Has a node fail whenever its turn comes, whatever its On Error says. */
	forbid(node: string, message: string, description: string): void;
	/** Runs `node` again on its last input, in place of the nodes in `after`. */
	goBackTo(node: string, after: string[]): void;
}

interface Engine {
	mode: string;
	runExecutionData: IRunExecutionData;
	processRunExecutionData(workflow: Workflow): unknown;
	[LISTENER]?: (engine: Engine, workflow: Workflow) => void;
}

/** n8n loads a package again when it is updated, and the newest copy takes over. */
const LISTENER = Symbol.for('n8n-nodes-tool-guard.runStart');
const seen = new WeakSet<object>();

function startingRun(engine: Engine, workflow: Workflow): StartingRun {
	const { executionData, resultData, startData, waitTill } = engine.runExecutionData;
	const queue = executionData!.nodeExecutionStack;
	const isRetry = engine.mode === 'retry';
	const isStep = startData?.destinationNode !== undefined && !resultData.lastNodeExecuted;
	// n8n turns off the node that has waited.
	const hasWaited = Boolean(waitTill) || queue[0]?.node.disabled;
	return {
		graph: workflowGraph({ workflow }),
		continuesAt: (isRetry || isStep) && !hasWaited ? queue.map(({ node }) => node.name) : [],
		isRetry,
		forbid(name, message, description): void {
			const mark = (): void => {
				for (const entry of queue.filter(({ node }) => node.name === name)) {
					const resumeError = new NodeOperationError(entry.node, message, { description });
					entry.node = { ...entry.node, onError: 'stopWorkflow', continueOnFail: false };
					entry.metadata = { ...entry.metadata, resumeError };
				}
			};
			mark();
			hooksOf(engine)!.handlers.nodeExecuteAfter.push(mark);
		},
		goBackTo(name, after): void {
			const { runData } = resultData;
			const [from] = runData[name]?.at(-1)?.source ?? [];
			if (!from) return;
			const { previousNode, previousNodeRun = 0, previousNodeOutput = 0 } = from;
			const items = runData[previousNode]?.[previousNodeRun]?.data?.main[previousNodeOutput];
			const again: IExecuteData = {
				node: workflow.nodes[name],
				data: { main: [items ?? resultData.pinData?.[previousNode] ?? []] },
				source: { main: [from] },
			};
			const others = queue.filter(({ node }) => !after.includes(node.name));
			queue.splice(0, queue.length, again, ...others);
			// The editor would show the node's earlier run beside this one.
			if (isStep) for (const done of [name, ...after]) delete runData[done];
		},
	};
}

/**
 * Calls `listener` as each run of a workflow that has a node which `concerns` it begins. No code of
 * a node runs that early, so the method of n8n's engine that begins a run is wrapped.
 */
export function onRunStart(
	concerns: (node: { type: string }) => boolean,
	listener: (run: StartingRun) => void,
): void {
	let shared: Engine;
	try {
		// eslint-disable-next-line @typescript-eslint/no-require-imports -- n8n shares its packages through require only
		shared = require('n8n-core').WorkflowExecute.prototype;
	} catch {
		return;
	}
	const { processRunExecutionData: begin, [LISTENER]: isWrapped } = shared;
	shared[LISTENER] = (engine, workflow): void => {
		if (!Object.values(workflow.nodes).some(concerns)) return;
		listener(startingRun(engine, workflow));
		seen.add(hooksOf(engine)!);
	};
	if (isWrapped || typeof begin !== 'function') return;
	shared.processRunExecutionData = function (this: Engine, ...given): unknown {
		unlessChanged('runStart', () => shared[LISTENER]!(this, given[0]));
		return begin.apply(this, given);
	};
}

/** Whether the listener saw this run begin, and so will see the next. */
export function wasSeenAtStart(context: object): boolean {
	const wasSeen = seen.has(hooksOf(context) ?? {});
	if (!wasSeen) noteChange('runStart');
	return wasSeen;
}

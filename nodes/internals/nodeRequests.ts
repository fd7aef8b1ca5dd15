import type { IExecuteData, IExecuteFunctions } from 'n8n-workflow';
import type { Exchange } from '../../core';
import { watchRequests } from './httpExchanges';
import { runData } from './runData';

// n8n runs the nodes after a gate itself. To tell their requests from any other execution's, the
// engine's method that runs one node is wrapped. If it is gone, no request is seen and no key freed.

type RunNode = (
	workflow: unknown,
	step: IExecuteData,
	execution: object,
	runIndex: number,
	...rest: unknown[]
) => unknown;

/** The requests of one run of a node. */
export interface NodeRequests {
	exchanges: Exchange[];
	/** The node was given one item, so they are all one call's. */
	complete: boolean;
}

/** By execution, then by node and run. */
const watched = new WeakMap<object, Map<string, NodeRequests[]>>();
let isWrapped = false;

function wrapEngine(): void {
	isWrapped = true;
	// eslint-disable-next-line @typescript-eslint/no-require-imports -- n8n supplies it at run time
	const engine: { runNode?: RunNode } | undefined = require('n8n-core').WorkflowExecute?.prototype;
	const runNode = engine?.runNode;
	if (!runNode) return;
	engine.runNode = function (...given): unknown {
		const [, step, execution, runIndex] = given;
		const runs = watched.get(execution)?.get(step.node.name);
		if (!runs) return runNode.apply(this, given);
		// Retry On Fail runs a node again under the same number.
		runs[runIndex] ??= { exchanges: [], complete: step.data.main?.[0]?.length === 1 };
		const { exchanges, complete } = runs[runIndex];
		return watchRequests({ exchanges, keepsBodies: complete }, () => runNode.apply(this, given));
	};
}

/** From now on, notes the requests that these nodes make in this execution. */
export function watchNodes(context: IExecuteFunctions, names: string[]): void {
	const execution = runData(context);
	if (!execution) return;
	if (!isWrapped) wrapEngine();
	const nodes = watched.get(execution) ?? new Map<string, NodeRequests[]>();
	for (const name of names) if (!nodes.has(name)) nodes.set(name, []);
	watched.set(execution, nodes);
}

/** Undefined for a run that this process did not watch, such as one after a wait. */
export function requestsOf(
	context: IExecuteFunctions,
	node: string,
	runIndex: number,
): NodeRequests | undefined {
	return watched.get(runData(context) ?? {})?.get(node)?.[runIndex];
}

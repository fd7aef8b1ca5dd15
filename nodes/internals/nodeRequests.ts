import type { IExecuteData, IExecuteFunctions } from 'n8n-workflow';
import type { Exchange } from '../../core';
import { unlessChanged } from './changes';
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
const wrapped = new WeakSet<object>();

function runsOf([, step, execution, runIndex]: Parameters<RunNode>): NodeRequests | undefined {
	const runs = watched.get(execution)?.get(step.node.name);
	// Retry On Fail runs a node again under the same number.
	return (
		runs && (runs[runIndex] ??= { exchanges: [], complete: step.data.main?.[0]?.length === 1 })
	);
}

/** Gives what it wrapped, or undefined if it cannot. */
export function wrapEngine(): object | undefined {
	return unlessChanged('requests', () => {
		// eslint-disable-next-line @typescript-eslint/no-require-imports -- n8n supplies it at run time
		const engine: { runNode: RunNode } = require('n8n-core').WorkflowExecute.prototype;
		const { runNode } = engine;
		if (typeof runNode !== 'function') throw new Error('There is no runNode');
		if (wrapped.has(engine)) return engine;
		engine.runNode = function (...given): unknown {
			const run = (): unknown => runNode.apply(this, given);
			const own = unlessChanged('requests', () => runsOf(given));
			return own
				? watchRequests({ exchanges: own.exchanges, keepsBodies: own.complete }, run)
				: run();
		};
		wrapped.add(engine);
		return engine;
	});
}

/** From now on, notes the requests that these nodes make in this execution. */
export function watchNodes(context: IExecuteFunctions, names: string[]): void {
	const execution = runData(context);
	if (!execution) return;
	if (!wrapEngine()) return;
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

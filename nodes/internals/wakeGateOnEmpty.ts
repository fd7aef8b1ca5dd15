import type { IExecuteFunctions, INode } from 'n8n-workflow';
import { downstream, GATES, isBaseNode, isGuardNode, kindOf, type Graph } from '../../n8n';
import { hooksOf } from './executionHooks';
import { runData } from './runData';
import { workflowGraph } from './workflowGraph';

/** For each execution, the nodes that calls are on their way through. */
const onTheWay = new WeakMap<object, Set<string>>();

/** Past a Merge, the call may arrive by another branch. */
function nextGate(graph: Graph, node: string): INode | undefined {
	const stops = (next: Graph['nodes'][number]): boolean => isBaseNode(next, 'merge');
	const reached = downstream(graph, { node, output: 0 }, stops);
	const gate = reached.find((next) => isGuardNode(next, ...GATES) && !next.disabled);
	return gate && !isGuardNode(gate, 'validateToolCall') ? (gate as INode) : undefined;
}

/**
 * n8n runs nothing after a node that gave no item, so its calls would vanish. This queues the next
 * gate, which reports them. Should n8n's private hook go, such a call still does not run, and its
 * claim becomes unknown when the lease ends.
 */
export function wakeGateOnEmpty(context: IExecuteFunctions, passingOutputs: number[]): void {
	const execution = runData(context);
	const hooks = hooksOf(context);
	if (!execution || !hooks) return;
	const graph = workflowGraph(context);
	const between = passingOutputs
		.flatMap((output) =>
			downstream(graph, { node: context.getNode().name, output }, (n) => isGuardNode(n, ...GATES)),
		)
		.filter((node) => kindOf(node) !== 'flow');
	if (between.length === 0) return;
	if (!onTheWay.has(execution)) {
		onTheWay.set(execution, new Set());
		hooks.handlers.nodeExecuteAfter.push((name, task) => {
			const isEmpty = !task.error && task.data?.main?.every((items) => !items?.length);
			const gate = isEmpty && onTheWay.get(execution)!.has(name) && nextGate(graph, name);
			if (!gate || execution.waitTill) return;
			const previousNodeRun = execution.resultData.runData[name].length - 1;
			execution.executionData!.nodeExecutionStack.unshift({
				node: gate,
				data: { main: [[{ json: {} }]] },
				source: { main: [{ previousNode: name, previousNodeOutput: 0, previousNodeRun }] },
			});
		});
	}
	for (const { name } of between) onTheWay.get(execution)!.add(name);
}

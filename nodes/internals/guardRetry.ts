import type {
	ExecutionError,
	IExecuteData,
	IExecuteFunctions,
	INode,
	IRun,
	IRunExecutionData,
	ITaskData,
	Workflow,
} from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { feedsVerify, isEffect, stopsOnError, upToEffect, waitsForPerson } from '../../n8n';
import { hooksOf } from './executionHooks';
import { isQueueMode } from './isQueueMode';
import { queuedRun } from './runAgainLater';
import { linkedAncestors, runData } from './runData';
import { workflowGraph } from './workflowGraph';

/** What Idempotent Execute is queued with for a retry: the input items whose calls did not end well. */
export interface Again {
	only: number[];
}

/** One run of the gate. */
interface Sent {
	/** The input items of each item on Run. */
	from: number[][];
	/** The places on Run of the calls that failed, once that is known. */
	failed?: Set<number>;
	again(only: number[]): IExecuteData;
}

/** By execution, gate and run. */
const sentIn = new WeakMap<object, Map<string, Map<number, Sent>>>();

const errorOf = ({
	json,
	error,
}: {
	json: { error?: unknown };
	error?: Error;
}): string | undefined => {
	const found = error ?? json.error;
	return found ? String((found as Error).message ?? found) : undefined;
};

class RetryGuard {
	readonly #gate: string;
	readonly #risky: Set<string>;
	/** The effects that were made to continue on an error, as their builder left them. */
	readonly #continued = new Map<string, INode>();

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly execution: IRunExecutionData,
		private readonly runs: Map<number, Sent>,
	) {
		const graph = workflowGraph(context);
		this.#gate = context.getNode().name;
		const risky = upToEffect(graph, this.#gate);
		this.#risky = new Set(risky.map(({ name }) => name));
		// A node that throws loses the results of its other items, so Verify Result gets them first.
		const { nodes } = (context as unknown as { workflow: Workflow }).workflow;
		for (const node of risky.filter(
			(n) => isEffect(n) && stopsOnError(n) && feedsVerify(graph, n),
		)) {
			this.#continued.set(node.name, nodes[node.name]);
			nodes[node.name] = { ...nodes[node.name], onError: 'continueRegularOutput' };
		}
	}

	/** Fails the execution in the end, as the node would have, and notes for which calls. */
	afterNode(name: string, task: ITaskData): void {
		const node = this.#continued.get(name);
		if (!node) return;
		const items = task.data?.main?.[0] ?? [];
		const failing = [...items.keys()].filter((i) => task.error ?? errorOf(items[i]));
		if (failing.length === 0) return;
		const previousNodeRun = this.execution.resultData.runData[name].length - 1;
		const from = { previousNode: name, previousNodeRun };
		for (const i of failing) {
			const calls = linkedAncestors(this.context, i, ({ node }) => node === this.#gate, from);
			for (const { source, index } of calls) {
				const sent = this.runs.get(source.previousNodeRun ?? 0);
				if (sent) (sent.failed ??= new Set()).add(index);
			}
		}
		const message = task.error?.message ?? errorOf(items[failing[0]])!;
		this.execution.executionData!.nodeExecutionStack.push({
			node,
			data: { main: [[{ json: {} }]] },
			source: { main: task.source },
			metadata: { resumeError: { name: 'Error', message } as ExecutionError },
		});
	}

	/** The runs of the gate that an entry's items came from. */
	#runsBefore({ source, data }: IExecuteData): number[] {
		const found = (data.main?.[0] ?? []).flatMap((_, i) =>
			linkedAncestors(this.context, i, ({ node }) => node === this.#gate, source?.main?.[0]),
		);
		const numbers = new Set(found.map((one) => one.source.previousNodeRun ?? 0));
		return numbers.size > 0 ? [...numbers] : [...this.runs.keys()].slice(-1);
	}

	/** Has a retry begin at the gate, and not at or before the effect. */
	beforeSave({ finished, waitTill, data }: IRun): void {
		const stack = data.executionData?.nodeExecutionStack;
		const open =
			finished || waitTill ? [] : (stack ?? []).filter(({ node }) => this.#risky.has(node.name));
		if (open.length === 0) return;
		const whole = new Set(
			open.filter(({ metadata }) => !metadata?.resumeError).flatMap((e) => this.#runsBefore(e)),
		);
		const again = [...this.runs].flatMap(([number, { from, failed, again }]) => {
			const only = whole.has(number) ? from : from.filter((_, i) => failed?.has(i));
			return only.length > 0 ? again(only.flat()) : [];
		});
		stack!.splice(0, stack!.length, ...again, ...stack!.filter((entry) => !open.includes(entry)));
	}
}

/** With this setting, a worker that shuts down has its runs wait before whichever node is next. */
function mayBeParked(context: object): boolean {
	const setting = process.env.N8N_WORKER_SUSPEND_EXECUTIONS_ON_SHUTDOWN ?? '';
	return /^(true|1)$/i.test(setting.trim()) && isQueueMode(context);
}

/** Without n8n's hooks, only an effect that cannot fail the execution is safe from Retry. */
export function checkRetryIsGuarded(context: IExecuteFunctions): void {
	const risky = upToEffect(workflowGraph(context), context.getNode().name);
	const stopping = risky.find((node) => isEffect(node) && stopsOnError(node));
	// The hooks do not outlast a wait.
	const waits = risky.find((node) => node.type.endsWith('.wait') || waitsForPerson(node));
	const keepsHooks = hooksOf(context) && !mayBeParked(context) && (!waits || waits === stopping);
	if (!stopping || keepsHooks) return;
	throw new ConfigurationError(
		`If "${stopping.name}" failed, n8n's Retry would repeat its effect`,
		`In that node's Settings, set On Error to "Continue (using error output)", and connect both outputs to Verify Result.`,
	);
}

/** `from` has the input items of each item that leaves by Run. */
export function guardRetry(context: IExecuteFunctions, from: number[][]): void {
	const [execution, hooks] = [runData(context), hooksOf(context)];
	if (!execution || !hooks || from.length === 0) return;
	const { name } = context.getNode();
	const gates = sentIn.get(hooks) ?? new Map<string, Map<number, Sent>>();
	sentIn.set(hooks, gates);
	if (!gates.has(name)) {
		gates.set(name, new Map());
		const guard = new RetryGuard(context, execution, gates.get(name)!);
		hooks.handlers.nodeExecuteAfter.push((node, task) => guard.afterNode(node, task));
		hooks.handlers.workflowExecuteAfter.unshift((run) => guard.beforeSave(run));
	}
	const again = (only: number[]): IExecuteData => queuedRun<Again>(context, { only });
	gates.get(name)!.set(context.getWorkflowDataProxy(0).$runIndex, { from, again });
}

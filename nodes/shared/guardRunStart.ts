import { isEffect, isGuardNode, upToEffect } from '../../n8n';
import { miswiringsOf } from '../../workflowLint/miswired';
import { runsNextNodes } from '../../workflowLint/outputs';
import { onRunStart, type StartingRun } from '../internals';

/** n8n may take a wire around the gates before it runs any gate. */
function forbidMiswired(run: StartingRun): void {
	for (const { node, problem, fix } of miswiringsOf(run.graph)) run.forbid(node.name, problem, fix);
}

/** Execute Step and Retry would send the action what the gate let through in an earlier run. */
function beginAtGate(run: StartingRun): void {
	if (run.continuesAt.length === 0) return;
	for (const gate of run.graph.nodes.filter((node) => runsNextNodes(node) && !node.disabled)) {
		const after = upToEffect(run.graph, gate.name);
		// Where a retry begins before the action, the action has not been sent.
		const risky = run.isRetry ? after.filter(isEffect) : after;
		if (!risky.some(({ name }) => run.continuesAt.includes(name))) continue;
		run.goBackTo(
			gate.name,
			after.map(({ name }) => name),
		);
	}
}

/** Keeps n8n from getting to an action without its gate. */
export function guardRunStart(): void {
	onRunStart(
		(node) => isGuardNode(node, 'idempotentExecute', 'runToolCall'),
		(run) => {
			beginAtGate(run);
			forbidMiswired(run);
		},
	);
}

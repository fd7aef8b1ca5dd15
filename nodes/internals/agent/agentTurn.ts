import { randomUUID } from 'node:crypto';
import type { IExecuteData, IPairedItemData } from 'n8n-workflow';
import type { Whence } from '../../../core';
import type { SetUp } from '../../GuardTools/setUp';
import { agentRequest, agentRunOf, servesMcp } from './agentRequest';
import { modelAnswers, runsOf } from './toolRuns';

// Where in an agent's work a call stands. If n8n's marks vanish, each call counts as a further one.

/** AI Agent 3 has n8n run each call, and after a failure goes on from the results that it has. */
export function turnOfRequest({ context, items }: SetUp): Whence {
	const { agent } = agentRequest(context);
	const [first] = agent.metadata!.subNodeExecutionData!.actions;
	const { item, sourceOverwrite: from } = items[0].pairedItem as IPairedItemData;
	const { node, runIndex } = agentRunOf(context);
	const thread = [from?.previousNode, from?.previousNodeRun, from?.previousNodeOutput, item].join(
		'/',
	);
	return {
		position: `${node.name}/${runIndex}`,
		thread,
		answer: `${first.nodeName}/${first.runIndex}`,
		agent: { run: thread, attempt: '' },
	};
}

/** How often n8n has started a run of an agent over. */
const restarts = new WeakMap<IExecuteData, number>();

/** One use of the tools that were supplied to any other agent. n8n closes them after each attempt. */
export function suppliedTurn({ context, guard, id }: SetUp): { now(): Whence; close(): void } {
	if (servesMcp(context)) return { now: () => ({}), close() {} };
	const execution = agentRunOf(context);
	const before = restarts.get(execution) ?? 0;
	const { name } = execution.node;
	const agent = {
		run: `${name}/${runsOf(context, name).length}`,
		attempt: `${guard.retriedExecutionId ? guard.executionId : ''}${before ? `#${before}` : ''}`,
	};
	const thread = id.slice(0, 8);
	return {
		now: () => ({
			position: randomUUID(),
			thread,
			answer: `${thread}/${modelAnswers(context)}`,
			agent,
		}),
		close: () => void restarts.set(execution, before + 1),
	};
}

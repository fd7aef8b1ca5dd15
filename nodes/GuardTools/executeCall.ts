import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { fingerprint, resume, submit, type Ended, type Paused } from '../../core';
import { agentAnswer, withoutCallLabels } from '../../core/agent';
import { ownToolName } from '../../core/registry';
import { hintAtKeys } from '../shared/hintAtKeys';
import { queuedState } from '../shared/internals/runAgainLater';
import { labelExecution } from '../shared/routeAnswers';
import { confirmsInChat, showToConfirm, UPDATES_TOOL, updatesForAgent } from './asker';
import { deliveryOf } from './deliveryOf';
import { followUp, type Owed } from './followUp';
import { hostFor } from './hostFor';
import type { AgentInput } from './internals/afterTheRun';
import { agentRequest } from './internals/agentRequest';
import { preparePause, stopOnError } from './internals/agentRun';
import { setUp } from './setUp';
import { showToolHints } from './showToolHints';

/** One call from AI Agent 3, which has n8n run this node. Only here can the agent pause. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	stopOnError(context);
	const owed = queuedState<Array<Owed & AgentInput>>(context);
	if (owed) return await followUp(context, owed);
	// Taken before anything can fail, so that it is never mistaken for the next call's.
	const memory = context.getContext('node');
	const woken: Paused | undefined = memory.parked;
	delete memory.parked;

	const { id, input } = agentRequest(context);
	const ready = await setUp(context, true);
	if (input.tool === UPDATES_TOOL && !ready.offered.has(UPDATES_TOOL))
		return [[{ json: { result: await updatesForAgent(ready) }, pairedItem: { item: 0 } }]];
	const { registry } = ready.settings;
	const tool = ownToolName(registry, String(input.tool));
	const args = withoutCallLabels(input, ready.offered.get(tool)?.tool ?? registry.tools.get(tool));
	const pauses = context.getNodeParameter('options.pause', 0, true) as boolean;
	const pauseUntil = pauses ? preparePause(context) : undefined;
	const host = hostFor(ready, !woken && confirmsInChat(ready, tool) ? 'byUser' : pauses);
	const item = fingerprint(ready.items.map(({ json }) => json)).slice(0, 16);
	const answers = woken
		? await resume(ready.guard, host, woken)
		: await submit(ready.guard, host, ready.settings, [
				deliveryOf(ready, { id, tool, arguments: args }, item),
			]);

	if (!Array.isArray(answers)) {
		memory.parked = answers;
		await pauseUntil!(new Date(answers.until));
		return [[]];
	}
	await showToConfirm(ready, answers[0] as Ended);
	labelExecution(context, answers);
	hintAtKeys(context, answers);
	showToolHints(ready);
	return [[{ json: agentAnswer(answers[0] as Ended), pairedItem: { item: 0 } }]];
}

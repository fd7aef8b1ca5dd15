import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { resume, submit, type Ended, type Paused } from '../../core';
import { agentAnswer, entryFor } from '../../core/agent';
import { isFromMessenger, withoutCallLabels } from '../../n8n';
import { ownToolName } from '../../core/registry';
import {
	agentRequest,
	canFollowUp,
	parkedState,
	preparePause,
	stopOnError,
	triggerItems,
	turnOfRequest,
	type AgentInput,
} from '../internals';
import { hintAtKeys } from '../shared/hintAtKeys';
import { labelExecution } from '../shared/routeAnswers';
import {
	confirmsInChat,
	inFull,
	pausedLine,
	showToConfirm,
	UPDATES_TOOL,
	updatesForAgent,
} from './asker';
import { deliveryOf } from './deliveryOf';
import { followUp, withFollowUp, type PendingReview } from './followUp';
import { hostFor, type WaitMode } from './hostFor';
import { noteOnReceipt, proposedCall } from './receipt';
import { setUp, type SetUp } from './setUp';
import { showToolHints } from './showToolHints';

/** A paused agent sends no reply, so in a messenger it answers first and the wait comes after. */
function waitMode(ready: SetUp, tool: string): WaitMode {
	const { context, items } = ready;
	if (confirmsInChat(ready, tool)) return 'byUser';
	if (!context.getNodeParameter('options.pause', 0, true)) return false;
	return isFromMessenger(triggerItems(context)(items)) && canFollowUp(context) ? 'later' : true;
}

/** One call from AI Agent 3, which has n8n run this node. Only here can the agent pause. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	stopOnError(context);
	const woken = parkedState<Paused | Array<PendingReview & AgentInput>>(context);
	if (Array.isArray(woken)) return await followUp(context, woken);

	const { id, input } = agentRequest(context);
	const ready = await setUp(context, true);
	if (input.tool === UPDATES_TOOL && !ready.offered.has(UPDATES_TOOL))
		return [
			[{ json: { result: (await updatesForAgent(ready)).map(inFull) }, pairedItem: { item: 0 } }],
		];
	const { registry } = ready.settings;
	const tool = ownToolName(registry, String(input.tool));
	const args = withoutCallLabels(input, ready.offered.get(tool)?.tool ?? registry.tools.get(tool));
	const waiting = woken ? true : waitMode(ready, tool);
	const pause = waiting === true ? preparePause(context, () => pausedLine(ready)) : undefined;
	const proposed = proposedCall(ready, tool, args);
	const host = withFollowUp(ready, hostFor(ready, waiting));
	const answers = woken
		? await resume(ready.guard, host, woken)
		: await submit(ready.guard, host, ready.settings, [
				await deliveryOf(ready, { id, tool, arguments: args }, turnOfRequest(ready)),
			]);

	if (!Array.isArray(answers)) {
		await pause!(answers, answers.until);
		return [[]];
	}
	const answer = answers[0] as Ended;
	noteOnReceipt(ready, entryFor(answer, proposed), await showToConfirm(ready, answer));
	labelExecution(context, answers);
	hintAtKeys(context, answers);
	showToolHints(ready);
	return [[{ json: agentAnswer(answer), pairedItem: { item: 0 } }]];
}

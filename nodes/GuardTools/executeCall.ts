import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { agentAnswer } from '../../core/agent/agentAnswer';
import { guardCall, resumeCall, type Parked } from '../../core/chain';
import { withoutCallLabels } from '../../core/agent/hostArguments';
import { ownToolName } from '../../core/registry/findTool';
import { fingerprint } from '../../core/base/json';
import { hintAtKeys } from '../shared/hintAtKeys';
import { labelExecution } from '../shared/routeAnswers';
import { deliveryOf } from './deliveryOf';
import { hostFor } from './hostFor';
import { agentRequest } from './internals/agentRequest';
import { preparePause, stopOnError } from './internals/agentRun';
import { setUp } from './setUp';
import { showToolHints } from './showToolHints';

/** One call from AI Agent 3, which has n8n run this node. Only here can the agent pause. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	stopOnError(context);
	// Taken before anything can fail, so that it is never mistaken for the next call's.
	const memory = context.getContext('node');
	const woken: Parked | undefined = memory.parked;
	delete memory.parked;

	const { id, input } = agentRequest(context);
	const ready = await setUp(context);
	const { registry } = ready.settings;
	const tool = ownToolName(registry, String(input.tool));
	const args = withoutCallLabels(input, registry.tools.get(tool));
	const pauses = context.getNodeParameter('options.pause', 0, true) as boolean;
	const pauseUntil = pauses ? preparePause(context) : undefined;
	const host = hostFor(ready, pauses);
	const item = fingerprint(ready.items.map(({ json }) => json)).slice(0, 16);
	const answer = woken
		? await resumeCall(host, woken)
		: await guardCall(host, ready.settings, deliveryOf(ready, { id, tool, arguments: args }, item));

	if (answer.status === 'parked') {
		memory.parked = answer;
		await pauseUntil!(new Date(answer.until));
		return [[]];
	}
	labelExecution(context, [answer]);
	hintAtKeys(context, [answer]);
	showToolHints(ready);
	return [[{ json: agentAnswer(answer), pairedItem: { item: 0 } }]];
}

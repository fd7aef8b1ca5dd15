import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { agentAnswer } from '../../core/agent/agentAnswer';
import { guardCall, resumeCall, type Parked } from '../../core/agent/guardCall';
import { hintAtKeys } from '../shared/hintAtKeys';
import { showHints, showWiringHints } from '../shared/hints';
import { registryHints } from '../shared/registryHints';
import { labelExecution } from '../shared/routeAnswers';
import { deliveryOf } from './deliveryOf';
import { hostFor } from './hostFor';
import { agentRequest } from './internals/agentRequest';
import { preparePause, stopOnError } from './internals/agentRun';
import { setUp, type SetUp } from './setUp';

function hints({ context, attachments, settings: { registry } }: SetUp): string[] {
	const source = context.getNodeParameter('registrySource', 0) as string;
	if (source === 'attached') return [];
	const hidden = attachments.on('Tools').filter(({ name }) => !registry.tools.has(name));
	return [
		...hidden.map(({ name }) => `${name} is not in the registry, so the model cannot call it.`),
		...registryHints(registry, source),
	];
}

/** One call from AI Agent 3, which has n8n run this node. Only here can the agent pause. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	stopOnError(context);
	// Taken before anything can fail, so that it is never mistaken for the next call's.
	const memory = context.getContext('node');
	const woken: Parked | undefined = memory.parked;
	delete memory.parked;

	const { id, input } = agentRequest(context);
	const { tool, ...args } = input;
	const ready = await setUp(context);
	const pauses = context.getNodeParameter('options.pause', 0, true) as boolean;
	const pauseUntil = pauses ? preparePause(context) : undefined;
	const host = hostFor(ready, pauses);
	const answer = woken
		? await resumeCall(host, woken)
		: await guardCall(host, ready.settings, deliveryOf(ready, { id, tool, arguments: args }));

	if (answer.status === 'parked') {
		memory.parked = answer;
		await pauseUntil!(new Date(answer.until));
		return [[]];
	}
	labelExecution(context, [answer]);
	hintAtKeys(context, [answer]);
	showWiringHints(context);
	showHints(context, 'info', () => hints(ready));
	return [[{ json: agentAnswer(answer), pairedItem: { item: 0 } }]];
}

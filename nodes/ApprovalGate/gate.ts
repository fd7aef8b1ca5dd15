import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import {
	advance,
	ConfigurationError,
	isObject,
	mapInSlices,
	resume,
	toList,
	type Answer,
	type ApprovalSettings,
	type GuardContext,
	type Paused,
} from '../../core';
import { personOf } from '../../core/review';
import { prepareWait } from '../internals';
import { admitArrivals, arrivals } from '../shared/admitInput';
import { askerFor } from '../shared/askApprovers';
import { notePause } from '../shared/lastPause';
import { openGate } from '../shared/openGate';
import { inboxPath } from '../shared/reviewLinks';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';

/** What the node keeps across a wait. n8n saves it with the execution. */
interface Parked extends Paused {
	/** The input items of each answer. Absent: one each, in order. */
	from?: number[][];
}

function settingsOf(context: IExecuteFunctions, waits: boolean): ApprovalSettings {
	const identityHeader = context.getNodeParameter('options.identityHeader', 0, '') as string;
	const path = String(context.getNodeParameter(waits ? 'options.inboxPath' : 'inboxPath', 0, ''));
	return { waits, identityHeader, inbox: waits && !path.trim() ? '' : inboxPath(path) };
}

/** Not Confirmed brings these along with its held results. They keep the refusal that they have. */
function isRefusedAlready({ json: { refusal, toolCall } }: INodeExecutionData): boolean {
	const bare = isObject(toolCall) && !['seal', 'arguments', 'args'].some((key) => key in toolCall);
	return bare && refusal !== undefined;
}

/** One request decides a call, so a second gate that names other people would pass it without them. */
async function refuseSecondGate(
	context: IExecuteFunctions,
	{ store }: GuardContext,
	answer: Answer,
	item: number,
): Promise<void> {
	const id = answer.status === 'passed' && answer.call.approvalId;
	if (!id) return;
	const { votes = [] } = (await store.read('approval', id)) ?? {};
	const named = toList(context.getNodeParameter('approvers', item, '')).map(personOf);
	if (named.length === 0 || votes.some(({ approver }) => named.includes(approver))) return;
	throw new ConfigurationError(
		'This call has been approved already, and a second Approval Gate cannot ask again',
		'Use one gate. For two people, set "quorum", or name "approvers" on each rule that asks.',
	);
}

export async function gate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const items = context.getInputData();
	// Taken before anything can fail, so that it is never mistaken for another branch's.
	const woken: Parked | undefined = context.getContext('node').parked;
	delete context.getContext('node').parked;
	const guard = await openGate(context);
	const indexes = [...items.keys()].filter((index) => !isRefusedAlready(items[index]));
	const arrived = woken ? [] : await arrivals(context, undefined, indexes);
	if (woken) notePause(context);
	const waitUntil = context.getNodeParameter('mode', 0) === 'wait' && prepareWait(context);
	const itemOf = (index: number): number =>
		woken ? (woken.from?.[index][0] ?? indexes[index]) : arrived[index].from[0];
	const host = { asker: askerFor(context, guard, settingsOf(context, !!waitUntil), itemOf) };
	const admitted = await admitArrivals(guard, 'approval', arrived);
	await mapInSlices(admitted, (answer, i) => refuseSecondGate(context, guard, answer, itemOf(i)));
	const answers = woken
		? await resume(guard, host, woken, 'approval')
		: await advance(guard, host, admitted, {
				from: 'approval',
				until: 'approval',
			});
	if (!Array.isArray(answers)) {
		const from = woken ? woken.from : arrived.map((arrival) => arrival.from);
		context.getContext('node').parked = { ...answers, from } satisfies Parked;
		if (waitUntil) await waitUntil(new Date(answers.until));
		return [[], []];
	}

	const routed = answers.map((answer, i) => {
		const from = woken ? (woken.from?.[i] ?? [indexes[i]]) : arrived[i].from;
		return { ...arrived[i], answer, item: items[from[0]] ?? { json: {} }, from };
	});
	const [refused, approved] = await routeAnswers(context, guard, routed, REFUSED_OR_NOT);
	const earlier = items.flatMap((item, index) =>
		isRefusedAlready(item) ? [{ ...item, pairedItem: { item: index } }] : [],
	);
	return [[...earlier, ...refused], approved];
}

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
import { currentAnswers, personOf, sortPaused } from '../../core/review';
import { parkedState, prepareParking } from '../internals';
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
	/** The items that came refused have left. An earlier release kept them until the end. */
	refusedHaveLeft?: boolean;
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

/** The calls that have just been put to a person, as pending, by their place. */
async function pendingAnswers(
	guard: GuardContext,
	{ answers }: Paused,
	places: number[],
): Promise<Array<[number, Answer]>> {
	const current = await currentAnswers(
		guard,
		places.map((place) => answers[place]),
	);
	return current.flatMap((answer, i) =>
		answer.approval?.state === 'pending' ? [[places[i], answer] as [number, Answer]] : [],
	);
}

export async function gate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const items = context.getInputData();
	const woken = parkedState<Parked>(context);
	const guard = await openGate(context);
	const indexes = [...items.keys()].filter((index) => !isRefusedAlready(items[index]));
	const arrived = woken ? [] : await arrivals(context, undefined, indexes);
	if (woken) notePause(context);
	const park = context.getNodeParameter('mode', 0) === 'wait' && prepareParking(context);
	const itemsOf = (place: number): number[] =>
		woken ? (woken.from?.[place] ?? [indexes[place]]) : arrived[place].from;
	const itemOf = (place: number): number => itemsOf(place)[0];
	const host = { asker: askerFor(context, guard, settingsOf(context, !!park), itemOf) };
	const admitted = await admitArrivals(guard, 'approval', arrived);
	await mapInSlices(admitted, (answer, i) => refuseSecondGate(context, guard, answer, itemOf(i)));
	const outcome = woken
		? await resume(guard, host, woken, 'approval')
		: await advance(guard, host, admitted, { from: 'approval', until: 'approval' });

	const answers = Array.isArray(outcome) ? outcome : outcome.answers;
	const { leaving, staying } = sortPaused(answers);
	const going = leaving.map((place): [number, Answer] => [place, answers[place] as Answer]);
	const earlier = items.flatMap((item, index) =>
		isRefusedAlready(item) && !woken?.refusedHaveLeft
			? [{ ...item, pairedItem: { item: index } }]
			: [],
	);
	if (park && !Array.isArray(outcome)) {
		if (!woken && context.getNodeParameter('options.answerFirst', 0, false))
			going.push(...(await pendingAnswers(guard, outcome, staying)));
		const parked: Parked = {
			...outcome,
			answers: staying.map((place) => answers[place]),
			from: staying.map(itemsOf),
			refusedHaveLeft: true,
		};
		await park(parked, parked.until, going.length + earlier.length > 0);
	}

	const routed = going.map(([place, answer]) => {
		const from = itemsOf(place);
		return { ...arrived[place], answer, item: items[from[0]] ?? { json: {} }, from };
	});
	const [refused, approved] = await routeAnswers(context, guard, routed, REFUSED_OR_NOT);
	return [[...earlier, ...refused], approved];
}

import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { advance, resume, submit, type Answer, type RunningHost, type Paused } from '../../core';
import { sortPaused } from '../../core/review';
import { hostFor } from '../GuardTools/hostFor';
import { setUp } from '../GuardTools/setUp';
import { showToolHints } from '../GuardTools/showToolHints';
import { inputIndexOf, parkedState, prepareParking, type Receipts } from '../internals';
import { withFiles } from '../shared/files';
import { hintAtKeys } from '../shared/hintAtKeys';
import { keepEnded } from '../shared/keepEnded';
import { notePause } from '../shared/lastPause';
import { REFUSED_OR_NOT, routeAnswers, type Routed } from '../shared/routeAnswers';
import { saveReceipts } from './receipts';
import { takeFiles } from './returnedFiles';
import { proposedCalls, readInput, releasedCalls } from './takeCalls';
import { triesAllowed, TRY_AGAIN, tryAgain } from './tryAgain';

const NO_CALL = 3;

/** The calls that wait, and their input items. n8n saves it with the execution. */
interface Parked extends Paused {
	from: number[];
	/** Of the calls that have ended. */
	receipts?: Receipts;
}

export async function runCalls(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const woken = parkedState<Parked>(context);
	const ready = await setUp(context);
	const { guard, items } = ready;
	const input = readInput(context, ready);
	const tries = triesAllowed(context);
	const pauses = context.getNodeParameter('options.pause', 0, true) as boolean;
	const park = pauses ? prepareParking(context) : undefined;
	const host = (from: number[]): RunningHost =>
		hostFor(ready, pauses, guard, (index) => from[index]);

	const ended: Routed[] = [];
	let parked: Parked | undefined;
	function sort(outcome: Answer[] | Paused, from: number[]): void {
		const answers = Array.isArray(outcome) ? outcome : outcome.answers;
		const { leaving, staying } = sortPaused(answers);
		for (const i of leaving)
			ended.push({ answer: answers[i] as Answer, item: items[from[i]], from: [from[i]] });
		if (Array.isArray(outcome)) return;
		parked = {
			...outcome,
			answers: staying.map((i) => answers[i]),
			from: staying.map((i) => from[i]),
		};
	}

	if (woken) {
		notePause(context);
		sort(await resume(guard, host(woken.from), woken), woken.from);
	} else {
		const released = await releasedCalls(context, ready, input);
		// Their approval has been given, and a result of theirs that is held is not waited for.
		const onward = hostFor(ready, false, guard, (index) => released.from[index]);
		sort(await advance(guard, onward, released.answers, { from: 'execute' }), released.from);
		const proposed = await proposedCalls(ready, input);
		await keepEnded(context, async (before, noting) => {
			const places = [...proposed.keys()].filter((place) => !before[place]);
			for (const [place, answer] of Object.entries(before)) sort([answer], [proposed[+place].item]);
			if (places.length === 0) return;
			const from = places.map((place) => proposed[place].item);
			const deliveries = places.map((place) => proposed[place].delivery);
			sort(await submit(guard, noting(host(from), places), ready.settings, deliveries), from);
		});
	}

	for (const one of ended) one.item = withFiles(one.item, takeFiles(context, one.answer));
	const hasNoCallOutput = context.getNodeParameter('options.noCallOutput', 0, false) === true;
	const isNoCall = (answer: Answer): boolean =>
		hasNoCallOutput && answer.status === 'refused' && answer.refusal.code === 'no_tool_call';
	const withCalls = ended.filter(({ answer }) => !isNoCall(answer));
	// Nothing in these is a proposal, and the model's words may be the reply.
	const noCalls = ended
		.filter(({ answer }) => isNoCall(answer))
		.map((one) => ({ ...one, item: context.getInputData()[one.from[0]] }));
	const sorted = tries > 0 ? tryAgain(context, withCalls, tries, parked?.from ?? []) : undefined;
	const triedAgain = sorted?.again.map(inputIndexOf) ?? [];
	const receipts = await saveReceipts(ready, ended, parked, triedAgain, woken?.receipts);
	if (parked) await park!({ ...parked, receipts }, parked.until, ended.length > 0);
	showToolHints(ready);
	hintAtKeys(
		context,
		ended.map(({ answer }) => answer),
	);
	const outputs = await routeAnswers(
		context,
		guard,
		[...(sorted?.ended ?? withCalls), ...noCalls],
		{
			count: hasNoCallOutput ? NO_CALL + 1 : 2,
			of: (answer) => (isNoCall(answer) ? NO_CALL : REFUSED_OR_NOT.of(answer)),
		},
	);
	if (sorted) outputs[TRY_AGAIN] = sorted.again;
	return outputs;
}

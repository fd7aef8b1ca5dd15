import type { IDataObject, IExecuteFunctions, INodeExecutionData, ISourceData } from 'n8n-workflow';
import {
	goingOn,
	GUARD_FIELDS,
	itemFields,
	mapInSlices,
	sealAll,
	type Answer,
	type GuardContext,
} from '../../core';
import { wakeGateOnEmpty } from '../internals';
import { showReasons } from './hints';
import type { NodeContext } from './openGuard';
import { withoutLookups } from './withoutLookups';

export interface Routed {
	answer: Answer;
	/** The item whose other fields and binary data go on with the call. */
	item: INodeExecutionData;
	/** The input items that it came from. */
	from: number[];
	/** Where it left the gate before, if that is known. */
	leftBy?: [index: number, output: ISourceData];
}

// n8n takes an item with a top-level `error` for a failure, and may run the node again for it.
const DROPPED = new Set([...GUARD_FIELDS, 'error']);

export function otherFields(json: IDataObject): IDataObject {
	return Object.fromEntries(Object.entries(json).filter(([name]) => !DROPPED.has(name)));
}

function decisionOf(answer: Answer): string {
	if (answer.status === 'refused') return answer.refusal.code;
	if (answer.status === 'passed') return answer.call.stage;
	return answer.duplicate ? 'duplicate' : 'confirmed';
}

/** Lets the executions list be filtered by trace and decision. A refusal is what people look for. */
export function labelExecution(context: NodeContext, answers: Answer[]): void {
	showReasons(context, answers);
	const shown = answers.find(({ status }) => status === 'refused') ?? answers[0];
	if (!shown) return;
	const { customData } = context.getWorkflowDataProxy(0).$execution;
	customData?.set('traceId', shown.call.caller.traceId.slice(0, 255));
	customData?.set('decision', decisionOf(shown));
}

/** Each call leaves by one output. The first is always the one on which nothing may be done. */
export async function routeAnswers(
	context: IExecuteFunctions,
	guard: GuardContext,
	routed: Routed[],
	outputs: { count: number; of(answer: Answer): number },
): Promise<INodeExecutionData[][]> {
	const items = Array.from({ length: outputs.count }, (): INodeExecutionData[] => []);
	const itemOf = withoutLookups(context);
	const answers = routed.map(({ answer }) => answer);
	const seals = await sealAll(guard, goingOn(answers));
	await mapInSlices(routed, (one) => {
		const { answer, from } = one;
		const item = itemOf(one);
		const json = Object.assign(otherFields(item.json), itemFields(guard, answer, seals));
		const pairedItem =
			from.length === 1 ? { item: from[0] } : from.map((index) => ({ item: index }));
		items[outputs.of(answer)].push(
			item.binary ? { json, binary: item.binary, pairedItem } : { json, pairedItem },
		);
	});
	const passing = routed.flatMap(({ answer }) =>
		answer.status === 'passed' ? outputs.of(answer) : [],
	);
	wakeGateOnEmpty(context, [...new Set(passing)]);
	labelExecution(context, answers);
	return items;
}

export const REFUSED_OR_NOT = {
	count: 2,
	of: ({ status }: Answer): number => (status === 'refused' ? 0 : 1),
};

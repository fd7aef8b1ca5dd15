import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { admit, onAdmitted } from '../../core/steps/admit';
import { verifyResults, type Ran } from '../../core/steps/verifyResults';
import { fingerprint } from '../../core/base/json';
import { classifyRun } from '../../core/results/classifyRun';
import { openGuard } from '../shared/openGuard';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { rollBackWith } from '../shared/runWorkflow';
import { groupByCall, resultItems, resultNodeOf, runOf, type Group } from './groupByCall';
import { stateAfterReader } from './stateAfter';

/** This node runs once for each output of the side effect, and the first run has seen them all. */
function answerKey({ call, effects, results }: Group): string | undefined {
	const [nearest] = [...effects, ...results];
	return nearest && fingerprint([nearest.id, call!.json.toolCall ?? null]);
}

export async function verify(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGuard(context);
	const resultNode = resultNodeOf(context);
	const stateAfter = stateAfterReader(context, resultNode);
	const answered: Record<string, boolean> = (context.getContext('node').answered ??= {});
	const groups = groupByCall(context, resultNode)
		.map((group) => ({ ...group, key: answerKey(group) }))
		.filter(({ key }) => !key || !answered[key]);

	const entries = await admit(
		guard,
		'verify',
		groups.map(({ call }) => call?.json.toolCall),
	);
	const answers = await onAdmitted(entries, (admitted) => {
		const runs = admitted.map(({ call, index }): Ran => ({
			call,
			classify: (expected) => classifyRun(runOf(groups[index]), expected),
			hasFile: resultItems(groups[index]).some(({ binary = {} }) => Object.keys(binary).length > 0),
			after: stateAfter(groups[index].from[0]),
		}));
		return verifyResults(guard, runs, rollBackWith(context));
	});
	for (const { key } of groups) if (key) answered[key] = true;

	// The fields that go on are those from before the call. A result that failed goes no further.
	const routed = groups.map((group, i) => {
		const { call, from, leftBy } = group;
		const given = answers[i].status === 'finished' ? resultItems(group)[0]?.binary : undefined;
		const binary = given ? { ...call?.binary, ...given } : call?.binary;
		return { answer: answers[i], item: { json: call?.json ?? {}, binary }, from, leftBy };
	});
	return routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}

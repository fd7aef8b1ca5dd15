import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { admit, onAdmitted } from '../../core/gates/admit';
import { verifyResults, type Ran } from '../../core/gates/verifyResults';
import { classifyItems } from '../../core/result/classify';
import { namedValuesReader } from '../shared/fields/facts';
import { openGuard } from '../shared/openGuard';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { rollBackWith } from '../shared/runWorkflow';
import { groupByCall, resultsOf } from './groupByCall';

export async function verify(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGuard(context);
	const items = context.getInputData();
	const groups = groupByCall(context);
	const stateAfter = (index: number): Ran['after'] => {
		try {
			return namedValuesReader(context, 'stateAfter')(index);
		} catch {
			// A failed call skips the lookup that this reads, and its claim must close all the same.
			return undefined;
		}
	};

	const entries = await admit(
		guard,
		'verify',
		groups.map(({ run }) => run?.json.toolCall),
	);
	const answers = await onAdmitted(entries, (admitted) => {
		const runs = admitted.map(({ call, index }): Ran => ({
			call,
			classify: (statuses) => classifyItems(resultsOf(groups[index]), statuses),
			after: stateAfter(groups[index].from[0]),
		}));
		return verifyResults(guard, runs, rollBackWith(context));
	});

	// The fields that go on are those from before the call. The unchecked result goes no further.
	const routed = groups.map(({ run, from }, i) => ({
		answer: answers[i],
		item: { json: run?.json ?? {}, binary: items[from[0]].binary ?? run?.binary },
		from,
	}));
	return routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}

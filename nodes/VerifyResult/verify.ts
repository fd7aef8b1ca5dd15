import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { classifyRun, fingerprint, mapInSlices, type RunningHost } from '../../core';
import { throughGate, type Arrival } from '../shared/admitInput';
import { newFiles, withFiles } from '../shared/files';
import { openGate } from '../shared/openGate';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { rollBackWith } from '../shared/runWorkflow';
import { groupByCall, resultItems, resultNodeOf, runOf, type Group } from './groupByCall';
import { stateAfterReader } from './stateAfter';

/** This node runs once for each output of the side effect, and the first run has seen them all. */
function answerKey({ call, effects, results }: Group): string | undefined {
	const [nearest] = [...effects, ...results];
	return nearest && fingerprint([nearest.id, call!.json.toolCall ?? null]).slice(0, 20);
}

export async function verify(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGate(context);
	const resultNode = resultNodeOf(context);
	const stateAfter = stateAfterReader(context, resultNode);
	const answered: Record<string, boolean> = (context.getContext('node').answered ??= {});
	const keyed = await mapInSlices(await groupByCall(context, resultNode), (group) => ({
		...group,
		key: answerKey(group),
	}));
	const groups = keyed.filter(({ key }) => !key || !answered[key]);

	const files = groups.map((group) => newFiles(resultItems(group), group.call?.binary));
	const host: RunningHost = {
		rollBack: rollBackWith(context),
		run: ({ index }) => ({
			classify: (expected) => classifyRun(runOf(groups[index]), expected),
			hasFile: files[index] !== undefined,
			after: stateAfter(groups[index].from[0]),
		}),
		recorded({ status }, index) {
			const { item } = arrived[index];
			if (status === 'finished') item.binary = withFiles(item, files[index]).binary;
		},
	};
	// The fields that go on are those from before the call. A result that failed goes no further.
	const arrived = groups.map(({ call, from, leftBy }): Arrival => {
		const item = { json: call?.json ?? {}, binary: call?.binary };
		return { toolCall: item.json.toolCall, item, from, leftBy };
	});
	const routed = await throughGate(guard, host, arrived, 'verify');
	for (const { key } of groups) if (key) answered[key] = true;
	return await routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}

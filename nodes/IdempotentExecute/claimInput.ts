import type { IExecuteFunctions } from 'n8n-workflow';
import type { Host } from '../../core';
import { runData } from '../internals';
import { arrivals, type Arrival } from '../shared/admitInput';
import { lookupReader } from '../shared/fields/facts';
import { factsFromBeforeWait, pausedSinceChecked } from './factsFromBeforeWait';

export const DEFAULT_WAIT_SECONDS = 5;
export const MAX_WAIT_SECONDS = 60;

const RETRY_FACTS_MS = 900_000;

/** Whether the node before this one ran just now. */
function lookedUpInRetry(context: IExecuteFunctions): boolean {
	const { previousNode, previousNodeRun = 0 } = context.getInputSourceData();
	const task = runData(context)?.resultData.runData[previousNode]?.[previousNodeRun];
	return task !== undefined && Date.now() - task.startTime < RETRY_FACTS_MS;
}

/** The node's calls, and the part of a host that claims them with its facts and options. */
export async function claimInput(
	context: IExecuteFunctions,
	services: string[],
	only?: number[],
): Promise<[Host, Arrival[]]> {
	const lookedUp = lookupReader(context);
	const arrived = await arrivals(context, (index) => lookedUp(index).facts, only);
	const seconds = Number(context.getNodeParameter('options.waitSeconds', 0, DEFAULT_WAIT_SECONDS));
	const host: Host = {
		services: () => services,
		twinWaitMs: Math.min(seconds, MAX_WAIT_SECONDS) * 1000,
		facts({ call, index }) {
			const [item] = arrived[index].from;
			const { facts, sought, grants } = lookedUp(item);
			// A retry has the failed execution's lookups, however long ago that was.
			if (
				context.getMode() === 'retry' &&
				Date.now() - call.factsSince > RETRY_FACTS_MS &&
				!lookedUpInRetry(context)
			)
				return { call: { ...call, waited: true }, facts: {}, grants };
			const waited = call.waited || pausedSinceChecked(context, item);
			const stale = waited ? factsFromBeforeWait(context, item) : [];
			const fresh = Object.entries(facts).filter(([name]) => !stale.includes(name));
			return { call: { ...call, waited }, facts: Object.fromEntries(fresh), sought, grants };
		},
	};
	return [host, arrived];
}

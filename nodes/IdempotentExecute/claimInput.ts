import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer, Call } from '../../core/model/call';
import { claimCalls } from '../../core/steps/claimCalls';
import type { Guard } from '../../core/state/guardContext';
import { arrivals, type Arrival } from '../shared/admitInput';
import { lookupReader } from '../shared/fields/facts';
import { factsFromBeforeWait, pausedSinceChecked } from './factsFromBeforeWait';

export const DEFAULT_WAIT_SECONDS = 5;
export const MAX_WAIT_SECONDS = 60;

export function arrivalsToRun(context: IExecuteFunctions): Arrival[] {
	const lookedUp = lookupReader(context);
	return arrivals(context, (index) => lookedUp(index).facts);
}

/** Claims admitted calls with the facts and options of this node. */
export function claimer(
	context: IExecuteFunctions,
	guard: Guard,
	services: string[],
): (admitted: Array<{ call: Call; index: number }>) => Promise<Answer[]> {
	const lookedUp = lookupReader(context);
	const seconds = Number(context.getNodeParameter('options.waitSeconds', 0, DEFAULT_WAIT_SECONDS));
	return async (admitted) => {
		const inputs = admitted.map(({ call, index }) => {
			const { facts, grants } = lookedUp(index);
			const waited = call.waited || pausedSinceChecked(context, index);
			const stale = waited ? factsFromBeforeWait(context, index) : [];
			const fresh = Object.entries(facts).filter(([name]) => !stale.includes(name));
			return { call: { ...call, waited }, facts: Object.fromEntries(fresh), grants };
		});
		return await claimCalls(guard, inputs, Math.min(seconds, MAX_WAIT_SECONDS) * 1000, services);
	};
}

import type { JsonObject } from '../json';
import { classifyItems } from './classify';
import type { Outcome } from './types';

/** All that one node gave for one call. */
export interface Step {
	node: string;
	items: JsonObject[];
}

/** What the nodes between Run and Verify Result did with one call. */
export interface Run {
	result: Step;
	/** The other nodes on the way that may have had an effect. */
	effects: Step[];
	resultMayHaveEffect: boolean;
	/** An item of the result stands for other calls too. */
	shared: boolean;
}

/** A later node cannot make a failure good, and one failure says nothing of another node's effect. */
export function classifyRun(run: Run, noEffectStatuses: number[]): Outcome {
	if (run.shared) return { kind: 'ambiguous', detail: 'Several calls were given one answer.' };
	const outcomeOf = ({ items }: Step): Outcome => classifyItems(items, noEffectStatuses);
	const failed = [...run.effects, run.result].find((step) => outcomeOf(step).kind !== 'success');
	const outcome = outcomeOf(failed ?? run.result);
	if (outcome.kind === 'success') return outcome;

	const acting = run.resultMayHaveEffect ? [...run.effects, run.result] : run.effects;
	const other = acting.find((step) => step !== failed);
	if (!other) return outcome;
	return { kind: 'ambiguous', detail: `${outcome.detail} ("${other.node}" ran too)` };
}

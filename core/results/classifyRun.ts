import type { JsonObject } from '../base/json';
import { AnswerReader } from './classify';
import type { Verdict } from './responder';
import type { Expectation, Outcome, Responder } from './types';

/** All that one node gave for one call. */
export interface NodeAnswer extends Responder {
	items: JsonObject[];
	/** The node's whole run failed. It stands unless the call has an error of its own. */
	undone?: Verdict;
}

/** What the nodes between Run and Verify Result did with one call. */
export interface Run {
	result: NodeAnswer;
	/** The other nodes on the way that may have had an effect. */
	effects: NodeAnswer[];
	resultMayHaveEffect: boolean;
	/** An item of the result stands for other calls too. */
	shared: boolean;
	/** It never reached a node that may act. */
	cutShort?: boolean;
}

/** A later node cannot make a failure good, and one failure says nothing of another node's effect. */
export function classifyRun(run: Run, expected: Expectation): Outcome {
	if (run.shared) return { kind: 'ambiguous', detail: 'Several calls were given one answer.' };
	const outcomeOf = (step: NodeAnswer): Outcome => {
		const own = new AnswerReader(expected, step).items(step.items);
		const hasError = own.kind !== 'success' && step.items.length > 0;
		return hasError ? own : (step.undone ?? own);
	};
	const failed = [...run.effects, run.result].find((step) => outcomeOf(step).kind !== 'success');
	const outcome = outcomeOf(failed ?? run.result);
	if (outcome.kind === 'success') {
		const stopped = run.cutShort && expected.role === 'write';
		return stopped ? { kind: 'ambiguous', detail: 'A step on the way gave no item.' } : outcome;
	}

	const acting = run.resultMayHaveEffect ? [...run.effects, run.result] : run.effects;
	const other = acting.find((step) => step !== failed);
	if (!other) return outcome;
	return { kind: 'ambiguous', detail: `${outcome.detail} ("${other.node?.name}" ran too)` };
}

import type { Situation } from '../types';
import { EvaluationError, type Value, type ValueMap } from './values';

const MAX_STEPS = 1_000_000;
const CHARACTERS_PER_STEP = 16;

/** One evaluation of one expression. */
export class Run {
	/** The variables of macros, by depth of nesting. */
	readonly locals: Value[] = [];
	#steps = 0;

	constructor(
		readonly situation: Situation,
		readonly tool: ValueMap,
	) {}

	/** The model chooses how long its lists are, so nested loops over them need a bound. */
	spend(steps: number): void {
		this.#steps += steps;
		if (this.#steps > MAX_STEPS) throw new EvaluationError(`needs over ${MAX_STEPS} steps`);
	}

	/** Ends a loop that outlives errors once the steps are used up. */
	*whileSolvent(items: Value[]): Iterable<Value> {
		for (const item of items) {
			this.spend(0);
			yield item;
		}
	}

	/** Pays for one pass over a text or a list. */
	scan(value: Value): void {
		if (typeof value === 'string') this.spend(value.length / CHARACTERS_PER_STEP);
		else if (Array.isArray(value)) this.spend(value.length);
	}
}

export type Step = (run: Run) => Value;

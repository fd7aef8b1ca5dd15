import type { RuleInput } from '../types';
import { EvaluationError, type Value, type ValueMap } from './values';

const MAX_STEPS = 1_000_000;
const ITEMS_PER_STEP = 16;
/** The price of an error that is outlived, or of a look at the session. */
export const COSTLY_STEPS = 50;

/** One evaluation of one expression. */
export class Run {
	/** The variables of macros, by depth of nesting. */
	readonly locals: Value[] = [];
	#steps = 0;

	constructor(
		readonly ruleInput: RuleInput,
		readonly tool: ValueMap,
	) {}

	get timeZone(): string {
		return this.ruleInput.timeZone ?? 'UTC';
	}

	/** The model chooses how long its lists are, so nested loops over them need a bound. */
	spend(steps: number): void {
		this.#steps += steps;
		if (this.#steps > MAX_STEPS) throw new EvaluationError(`needs over ${MAX_STEPS} steps`);
	}

	/** Pays for one pass over a text or a list. */
	scan(value: Value): void {
		if (typeof value === 'string' || Array.isArray(value))
			this.spend(value.length / ITEMS_PER_STEP);
	}
}

export type Step = (run: Run) => Value;

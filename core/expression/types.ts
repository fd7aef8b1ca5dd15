import type { Caller } from '../model/caller';
import type { Json, JsonObject } from '../base/json';
import type { Denial } from '../model/refusal';
import type { Reads } from './cel/findReads';
import type { SessionView } from '../session/types';

/** What an expression can read, besides `tool`, which is bound when it is compiled. */
export interface Situation {
	args: JsonObject;
	caller: Caller;
	facts: JsonObject;
	session: SessionView;
	/** Milliseconds since the epoch. */
	now: number;
	/** In `effect` only. */
	before?: JsonObject;
	after?: JsonObject;
	result?: Json;
}

export interface Expression {
	readonly source: string;
	readonly reads: Reads;
	/** Gives plain JSON. Throws when it cannot be evaluated. */
	evaluate(situation: Situation): Json;
}

/** What one call costs against one limit. Amounts are exact decimal text. */
export interface Charge {
	limit: string;
	/** Names the tally: tenant, limit and the values of `per`. */
	counter: string;
	amount: string;
	max: string;
	windowMs?: number;
}

export interface Ask {
	rule: string;
	message: string;
}

export type Verdict = (
	| { decision: 'deny'; denial: Denial }
	| { decision: 'allow' | 'ask'; asks: Ask[]; charges: Charge[] }
) & {
	/** Ids of the rules that denied or asked. */
	rules: string[];
	/** Audit reasons for the `observe` rules that would have denied or asked. */
	observed: string[];
};

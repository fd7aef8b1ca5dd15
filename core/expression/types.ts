import type { Json, JsonObject } from '../base/json';
import type { Caller } from '../model/caller';
import type { SessionView } from '../session/types';
import type { Reads } from './cel/findReads';

/** What an expression can read, besides `tool`, which is bound when it is compiled. */
export interface RuleInput {
	args: JsonObject;
	caller: Caller;
	facts: JsonObject;
	session: SessionView;
	/** Milliseconds since the epoch. */
	now: number;
	/** Where a time with no offset is read. Keys have none and read it as UTC, so that they never change. */
	timeZone?: string;
	/** In `effect` only. */
	before?: JsonObject;
	after?: JsonObject;
	result?: Json;
}

export interface Expression {
	readonly source: string;
	readonly reads: Reads;
	/** Gives plain JSON. Throws when it cannot be evaluated. */
	evaluate(ruleInput: RuleInput): Json;
}

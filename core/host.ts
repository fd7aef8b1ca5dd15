import type { JsonObject } from './base/json';
import type { RollBack } from './claims/runRollback';
import type { PolicyAdditions } from './forms/policyForm';
import type { Answer, Call, Refused, Waiting } from './model/call';
import type { Reviewer } from './reviewer/types';
import type { WithFacts } from './steps/checkCalls';
import type { Ran } from './steps/examineRuns';
import type { Requested } from './steps/requestApprovals';

/** A call, and its place among those that were given to `advance`. */
export interface Placed {
	call: Call;
	index: number;
}

/** How an entry reaches a person. */
export interface Asker {
	/** Opens requests and tells their approvers. */
	ask(calls: Array<Placed & { records?: JsonObject }>): Promise<Requested>;
	/** Tells those whom an edit or a reassignment has brought in. `answers` are those that wait. */
	tell(reviewId: string, answers: Array<Answer | Waiting>): Promise<void>;
	waitingUrl(token: string): string;
	/** Records that help a person to decide, beyond the facts that the rules read. */
	records?(placed: Placed): Promise<JsonObject>;
	/** Whether a result that failed a check is put to a person too. */
	reviewsResults?: boolean;
}

/** What an entry knows when it decides on calls, and leaves running them to a later node. */
export interface Host {
	/** What Policy Check's form adds. */
	additions?: PolicyAdditions;
	/** The call with its facts of this moment, or its refusal if they cannot be had. */
	facts?(placed: Placed, step: 'policy' | 'execute'): Promise<WithFacts | Refused> | WithFacts;
	/** It reads each new write that the policy does not refuse. */
	reviewer?: Reviewer;
	/** Without it, a call that needs a person goes no further. */
	asker?: Asker;
	/** Whether a question of the guard's own about this call would reach a person. */
	canAsk?(placed: Placed): boolean;
	/** Where a call is sent, by which a copy of the workflow is known. */
	services?(call: Call): string[];
	/** How long a call waits for the result of its twin in another execution. */
	twinWaitMs?: number;
	/** How many calls may be under way at once. Absent: one. */
	callsAtOnce?: number;
}

/** What a call waits for before its lookups, and keeps until its outcome is recorded. */
export interface Turns {
	/** Calls of one execution that share a line run in their order. */
	lines: string[];
	/** The looked-up records that its rules read. No other write has one of them meanwhile. */
	records: string[];
}

/** An entry that also runs calls, or has their results. */
export interface RunningHost extends Host {
	run(placed: Placed): Promise<Omit<Ran, 'call'>> | Omit<Ran, 'call'>;
	rollBack: RollBack;
	turns?(placed: Placed): Promise<Turns>;
	/** Told once the outcome of a call that it ran is recorded. */
	recorded?(answer: Answer, index: number): void;
}

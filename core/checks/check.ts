import type { JsonObject } from '../base/json';
import type { RuleInput } from '../expression/types';
import type { Refusal, RefusalWithReasons } from '../model/refusal';
import type { SubjectHints } from '../session/subject';
import type { ToolClass, ToolIdentity } from '../model/toolKind';
import type { Contract } from '../schema/types';
import { Entry } from '../settings/entry';
import { SharedPolicy } from '../settings/sharedPolicy';
import { ToolScope } from '../settings/toolScope';

/** What one call costs against one limit. Amounts are exact decimal text. */
export interface Charge {
	limit: string;
	/** Names the tally: tenant, limit and the values of `per`. */
	counter: string;
	amount: string;
	max: string;
	windowMs?: number;
	asks?: boolean;
}

export interface Ask {
	rule: string;
	message: string;
	/** One of these must be among those who approve. */
	approvers?: string[];
	/** Set on a question of the guard's own. It says what happens if no person can be asked. */
	otherwise?: {
		refusal: Refusal;
		/** When the call runs after all: once the model sends it again, or once a later request does. */
		until: 'resent' | 'nextRequest' | 'never';
		/** What the question is about, if not this very call. */
		about?: string;
	};
}

export type Verdict = (
	| { decision: 'deny'; denial: RefusalWithReasons }
	| { decision: 'allow' | 'ask'; asks: Ask[]; charges: Charge[] }
) & {
	/** Ids of the rules that denied or asked. */
	rules: string[];
	/** Audit reasons for the `observe` rules that would have denied or asked. */
	observed: string[];
};

/** What a check can read of its tool, apart from its own setting. */
export interface CheckedTool extends ToolIdentity {
	input: Contract;
	subjectHints: SubjectHints;
	/** Control to reason. */
	waive: Record<string, string>;
}

/** What a check says of a call, if it has more to say than reasons for its one refusal. */
export interface Judgement {
	denial?: RefusalWithReasons;
	asks?: Ask[];
	charges?: Charge[];
	rules?: string[];
	observed?: string[];
}

/** A column of the coverage table, and the classes of tool that lack something without it. */
export interface Control<Subject> {
	title: string;
	neededBy: ToolClass[];
	isOn(subject: Subject): boolean;
}

/** One layer of the policy. `Earlier` is what it reads of the checks before it. */
export interface Check<Key extends string, Setting, Earlier = object> {
	/** Its key on a tool in the registry, and its column's name. */
	key: Key;
	schema: JsonObject;
	/** `shared` are the top-level entries under the same key that select this tool. */
	read(entry: Entry, scope: ToolScope & { tool: Earlier }, shared: SharedPolicy[]): Setting;
	coverage?: Control<Record<Key, Setting> & Earlier>;
	refusal?: { code: string; category: string; message: string };
	/** It is asked of a repeat too. Otherwise a repeat skips it, as the first run may have changed what it reads. */
	guardsAccess?: boolean;
	/** Gives the reasons for `refusal`, each as `label: detail`, or none if the call may go on. */
	examine(setting: Setting, ruleInput: RuleInput, tool: CheckedTool): string[] | Judgement;
}

export type Permit = Extract<Verdict, { asks: unknown }>;

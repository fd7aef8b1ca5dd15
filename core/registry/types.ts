import type { Json, JsonObject } from '../base/json';
import type { CheckedTool } from '../checks/check';
import type { CheckSettings } from '../checks/list';
import type { Vouching } from '../conversation/types';
import type { Expression } from '../expression/types';
import type { SizeLimits } from '../proposal/types';
import type { Contract } from '../schema/types';

export interface OncePolicy {
	/** False for classes 1 to 3 and for `once: never`. */
	claims: boolean;
	/** For `once: auto`: an equal call in another request is a new wish. */
	unmarked: boolean;
	/** Empty: the default key. */
	key: Expression[];
	/** The names of the facts that the key reads. */
	keyFacts: string[];
	keepMs: number;
	leaseMs: number;
	honouredMs?: number;
}

export interface Effect {
	/** A dotted path into the state, and the value that it must have afterwards. */
	changes: Array<{ path: string; expected: Expression }>;
	/** Dotted paths, with `*` for one step, that may change freely. */
	ignore: string[];
	/** Names what the call changes, so that overlapping calls are noticed. Empty: the tool itself. */
	resource: Expression[];
}

export type FailureAction =
	| { action: 'report' }
	| { action: 'escalate' }
	| { action: 'rollback'; workflow: string }
	| { action: 'safeOutput'; output: Json };

export interface ResultPolicy {
	maxBytes: number;
	undeclared: 'drop' | 'refuse';
	/** An untrusted result taints the session; a trusted one vouches for what it holds. */
	trust: 'trusted' | 'untrusted' | 'neutral';
	vouches: Vouching;
	/** Passwords and keys in it reach the model. The log hides them all the same. */
	showsSecrets: boolean;
	sanitize: 'off' | 'flag' | 'strip' | 'wrap' | 'quarantine';
	/** Fields that name a record's tenant, in the result and in the state after the call. */
	tenantFields: string[];
	/** The registry names them. Otherwise they are the usual names, which may mean something else. */
	namesTenantFields: boolean;
	/** The field by which the records of a list are matched. */
	idField: string;
	/** Holds for an answer that means success. Without it, any does that reports no failure. */
	success?: Expression;
	/** Holds for an answer after which the service has certainly done nothing. */
	noEffect?: Expression;
	/** HTTP statuses after which this tool's service has certainly done nothing, beyond the usual. */
	noEffectStatuses: number[];
	onFailure: FailureAction;
}

/** A tool with the top-level rules and limits that apply to it, and every default filled in. */
export interface Tool extends Omit<CheckedTool, keyof CheckSettings>, CheckSettings {
	/** The name that its keys and limits go by, if the registry gives one. */
	id?: string;
	description: string;
	enabled: boolean;
	/** Absent: all. */
	environments?: string[];
	once: OncePolicy;
	output?: Contract;
	effect?: Effect;
	result: ResultPolicy;
	/** The arguments that say where something goes. Absent: its node says, or they are guessed. */
	destinations?: string[];
	/** Dotted paths, in arguments and results, that stay out of the audit log and of messages. */
	redact: string[];
	/** Every path under `facts` that its tenant, rules and limits read. */
	factPaths: string[][];
	/** The hash of the rules in force. */
	policyVersion: string;
}

export interface Registry {
	/** The document as data. `compileRegistry(document)` gives this registry again. */
	document: JsonObject;
	hash: string;
	/** Registries with one name are one policy, wherever they are kept. */
	name?: string;
	tools: ReadonlyMap<string, Tool>;
	sizeLimits: SizeLimits;
	/** Invalid calls in a row in one session, after which `mayRevise` is false. */
	maxInvalidTries: number;
	warnings: string[];
	/** The tools that a mistake has turned off, each with the error that names its line. */
	stopped?: ReadonlyMap<string, string>;
}

export function runsOnce({ once }: Tool): boolean {
	return once.claims && !once.unmarked;
}

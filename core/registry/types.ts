import type { SubjectHints } from '../model/subject';
import type { Contract } from '../schema/types';
import type { Json, JsonObject } from '../base/json';
import type { Expression } from '../expression/types';
import type { SizeLimits } from '../proposal/types';

export const DATA_CLASSES = [
	'public',
	'internal',
	'confidential',
	'pii',
	'phi',
	'financial',
] as const;
export type DataClass = (typeof DATA_CLASSES)[number];

export type ToolClass = 1 | 2 | 3 | 4 | 5 | 6;

export interface Rule {
	id: string;
	kind: 'require' | 'askWhen';
	when: Expression;
	message?: string;
	mayRevise: boolean;
	observe: boolean;
}

export interface Limit {
	id: string;
	/** The tool that declares it; absent on a top-level limit, which its tools share. */
	owner?: string;
	per: Expression[];
	/** Absent: each call counts 1. */
	sum?: Expression;
	max: Expression;
	/** Absent: for ever. */
	windowMs?: number;
	global: boolean;
}

export interface ApprovalPolicy {
	/** Ask even when no rule does. */
	always: boolean;
	expiresMs: number;
	quorum: number;
	/** Dotted paths into the arguments. */
	editable: string[];
	/** As written, since an address may depend on its case. Empty: whoever the gate names. */
	approvers: string[];
}

export interface OncePolicy {
	/** False for classes 1 to 3 and for `once: never`. */
	claims: boolean;
	/** For `once: auto`: a repeat runs, unless it is made without the first call's result. */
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

export interface Attestation {
	/** Ed25519, PEM. */
	publicKey: string;
	/** Gives the sandbox's signed token before the call. */
	token: Expression;
	/** What a token's `aud` must be, if it has one. */
	audience: string;
}

/** A tool with the top-level rules and limits that apply to it, and every default filled in. */
export interface Tool {
	name: string;
	class: ToolClass;
	version: string;
	description: string;
	enabled: boolean;
	/** Absent: all. */
	environments?: string[];
	input: Contract;
	/** Absent: any. */
	agents?: string[];
	scopes: string[];
	tenant: Expression[];
	data: { input: DataClass[]; output: DataClass[] };
	rules: Rule[];
	limits: Limit[];
	approval: ApprovalPolicy;
	once: OncePolicy;
	group?: string;
	subjectHints: SubjectHints;
	attestation?: Attestation;
	output?: Contract;
	effect?: Effect;
	result: ResultPolicy;
	/** Dotted paths, in arguments and results, that stay out of the audit log and of messages. */
	redact: string[];
	/** Control to reason. */
	waive: Record<string, string>;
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
}

/** What Policy Check's form adds to a tool, in the registry's own syntax. It can only tighten. */
export interface PolicyAdditions {
	/** Empty: every tool. */
	tools: string[];
	scopes: string[];
	tenant: string[];
	rules: JsonObject[];
	limits: JsonObject[];
}

export function runsOnce({ once }: Tool): boolean {
	return once.claims && !once.unmarked;
}

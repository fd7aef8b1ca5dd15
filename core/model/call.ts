import type { Json, JsonObject } from '../base/json';
import type { Caller } from './caller';
import type { Default } from './defaults';
import type { Origin } from './origin';
import type { Refusal } from './refusal';
import type { Spend } from './store';
import type { Trace } from './trace';

export type CallShape =
	| 'plain'
	| 'openaiChat'
	| 'openaiResponses'
	| 'anthropic'
	| 'gemini'
	| 'geminiStep'
	| 'bedrock'
	| 'ollama'
	| 'mcp'
	| 'langchain';

/** All that is needed to answer a call in the shape it came in. Plain JSON, and small. */
export interface ReplyAddress {
	shape: CallShape;
	/** The provider's call id. It changes on a retry, so it is never part of a key. */
	id?: string | number;
	tool?: string;
}

export interface Vote {
	approver: string;
	/** What the name rests on: a personal link, an SSO proxy's header, the person's own word, or a chat service. */
	identifiedBy: 'link' | 'header' | 'typed' | 'chat' | 'slack' | 'telegram';
	verdict: 'approve' | 'reject' | 'edit';
	reason: string;
	/** They chose not to be asked again about its addresses. */
	always?: boolean;
	/** It stopped counting when they were taken off the request, though they are back on it. */
	lapsed?: boolean;
	at: number;
}

/** The last gate that a call passed. `held` is a call that ran, whose result needs a review. */
export type Stage = 'validated' | 'allowed' | 'asking' | 'approved' | 'claimed' | 'held';

/** As much as is known of any call, even one that could not be read. */
export interface CallLabel {
	id: string;
	/** Tells it from every other call in the log. A provider's `id` may repeat. */
	ref?: string;
	tool: string;
	/** What the tool's keys and limits go by, if that is not its name. */
	toolId?: string;
	caller: Caller;
	reply: ReplyAddress;
	inputHash?: string;
	testRun?: boolean;
	/** With the environment, whose keys, limits and approvals it counts among. See `policyOf`. */
	policy?: string;
	environment?: string;
	/** The message or item that it answers: the Request ID, or else one made for this run. */
	request?: string;
	/** Absent in what an earlier release stored. */
	origin?: Origin;
	/** A hash of what the tool reads of the item and its files, if it reads any. */
	reads?: string;
	/** It goes on whatever is decided. */
	watched?: boolean;
	/** Of a watched call, what enforcing would have answered: `ask`, `duplicate` or a refusal code. */
	wouldHave?: string;
	/** Its recorded case, if one is kept. */
	caseId?: string;
}

export interface CallKey {
	id: string;
	/** Made of the values that the tool names, and not of the call as a whole. */
	named?: boolean;
	/** It has a key of its own or a Request ID, so a repeat is known as one however late it comes. */
	lasting: boolean;
}

export interface RegistryRef {
	hash: string;
	/** Set when the registry lives in a credential, and so can change under a call. */
	credentialId?: string;
}

/** Everything that the gates know of a call. Approvals store it, so fields are only ever added. */
export interface Call extends CallLabel {
	stage: Stage;
	request: string;
	origin: Origin;
	/** Set while it asks, if no rule of the builder's does. Whoever is in the chat may then answer. */
	onlyGuardAsks?: boolean;
	arguments: JsonObject;
	/** Those of the arguments that the tool filled in. */
	defaults?: Default[];
	inputHash: string;
	/** The hash of the arguments as the model sent them, whatever an approver changed. */
	proposalHash: string;
	policy: string;
	environment: string;
	testRun: boolean;
	sessionKey: string;
	registry: RegistryRef;
	/** Hashes of what each Policy Check's form added. */
	additions: string[];
	facts: JsonObject;
	/** The workflow's, in which its rules read local times. Calls from before it was kept have UTC. */
	timeZone?: string;
	/** No fact is older than this. */
	factsSince: number;
	/** It waited for a person since its facts were given. */
	waited?: boolean;
	key?: CallKey;
	trace?: Trace;
	approvalId?: string;
	/** `spends` is set where there is no claim to hold them. */
	run?: { owner: string; idempotencyKey: string; resource?: string; spends?: Spend[] };
	heldId?: string;
}

export interface ApprovalSummary {
	id: string;
	state: string;
	votes: Array<Omit<Vote, 'at'> & { at: string }>;
}

export interface Passed {
	status: 'passed';
	call: Call;
	approval?: ApprovalSummary;
}

export interface Refused {
	status: 'refused';
	call: CallLabel;
	refusal: Refusal;
	/** For the builder, and never for the model. */
	reasons?: string[];
	approval?: ApprovalSummary;
	/** The tool ran, in this delivery or an earlier one. */
	ran?: boolean;
	duplicate?: boolean;
	/** The registry's stand-in for a result that failed its check. */
	safeOutput?: Json;
	/** What to give to Approval Gate to have the result reviewed. */
	held?: Call;
	/** A watched call that failed validation, as it goes on. */
	asProposed?: Call;
	checks?: Record<string, string>;
}

export interface Finished {
	status: 'finished';
	call: Call;
	result: Json;
	duplicate: boolean;
	/** How the result differs from what the tool gave. */
	notice?: string;
	approval?: ApprovalSummary;
	checks?: Record<string, string>;
}

/** What a gate says of one call. */
export type Answer = Passed | Refused | Finished;

/** A request that this run opened, and that nobody has decided yet. */
export interface Waiting {
	status: 'waiting';
	approvalId: string;
}

export type Ended = Finished | Refused;

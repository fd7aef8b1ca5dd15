import type { Json, JsonObject } from '../base/json';
import type { RefusalWithReasons } from '../model/refusal';
import type { RespondingNode } from './responder';

/** `refused` and `transient` mean that there certainly was no effect. Every doubt is `ambiguous`. */
export interface Failure {
	kind: 'refused' | 'transient' | 'ambiguous';
	detail: string;
	status?: number;
	retryAfterSeconds?: number;
	/** The service said that there is no such record. */
	notFound?: boolean;
	/** The answer in which the service reported it. */
	body?: Json;
	/** It reads like a mistake in the call, and nothing shows an effect. That is no proof. */
	correctable?: boolean;
}

/** What became of a side effect. */
export type Outcome = { kind: 'success'; body: Json } | Failure;

/** What a tool is, as far as that decides how its answer is read. */
export interface Expectation {
	/** Only a write's answer can report a failure in words. A lookup's error must not become a fact. */
	role: 'read' | 'lookup' | 'write';
	noEffectStatuses: number[];
	/** The tool says what success looks like, so nothing is guessed from its words. */
	statesSuccess?: boolean;
	tool?: string;
	arguments?: JsonObject;
}

/** One HTTP request of this process. */
export interface Exchange {
	method: string;
	path: string;
	/** Absent: no answer came. */
	status?: number;
	/** Reads the answer's body. Absent if that was not kept. */
	body?: () => string;
}

/** Who gave an answer. */
export interface Responder {
	/** Absent: it may have done anything. */
	node?: RespondingNode;
	/** The node's requests, which in a batch are other calls' too. Absent if they are not known. */
	exchanges?: Exchange[];
	/** They are all of this call's requests, and no other's. */
	complete?: boolean;
}

export type CheckStatus = 'passed' | 'failed' | 'skipped' | 'inconclusive';

export type Checks = Record<
	'output' | 'effect' | 'tenant' | 'sanitizer' | 'attestation',
	CheckStatus
>;

export interface Inspection {
	checks: Checks;
	/** The first failed check. A quarantine counts as one. */
	denial?: RefusalWithReasons;
	/** Capped, redacted and sanitized. With a denial it is for a reviewer, never for the model. */
	result: Json;
	/** For the audit log: what was dropped, redacted, removed or flagged. Holds no value. */
	notes: string[];
	/** Tells the model what was removed or flagged. Absent if the result is as the tool gave it. */
	notice?: string;
}

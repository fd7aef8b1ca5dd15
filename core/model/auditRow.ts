import type { JsonObject } from '../base/json';

export type AuditEvent =
	| 'validate'
	| 'policy'
	| 'approval'
	| 'execute'
	| 'verify'
	| 'rollback'
	| 'settle'
	| 'failure'
	| 'retention'
	| 'stop'
	| 'address'
	| 'store'
	| 'erase'
	| 'tools';

/** One decision, already redacted. Text that does not apply is empty. */
export interface AuditEntry {
	event: AuditEvent;
	/** What was decided, in a word: `valid`, `allow`, `approved`, `run`, `succeeded`, `refused`. */
	outcome: string;
	refusal_code: string;
	agent_session_id: string;
	acting_user: string;
	tenant_id: string;
	tool_name: string;
	tool_version: string;
	input_hash: string;
	authz_decision: 'allow' | 'deny' | 'ask' | 'skipped';
	/** Each is `label` or `label: detail`; reports count by label. */
	authz_reasons: string[];
	output_hash: string;
	validation_decision: 'passed' | 'failed' | 'skipped';
	/** Each is `label` or `label: detail`; a bad field's label is `field.` and its path. */
	validation_reasons: string[];
	policy_version: string;
	trace_id: string;
	call_id: string;
	workflow_id: string;
	execution_id: string;
	details: JsonObject;
}

export interface AuditRow extends AuditEntry {
	/** From 1, without gaps. */
	seq: number;
	/** ISO 8601, UTC, by the store's clock. */
	timestamp: string;
	/** HMAC over this row and the one before it. */
	mac: string;
}

export interface AuditHead {
	seq: number;
	mac: string;
}

export interface AuditQuery {
	/** Exact match with the value, or with one of them. On a list of reasons, a match with one label. */
	where?: Partial<Record<Exclude<keyof AuditEntry, 'details'>, string | string[]>>;
	/** Milliseconds since the epoch; `from` is included and `to` is not. */
	from?: number;
	to?: number;
	/** The last `seq` of the page before. */
	cursor?: number;
	newestFirst?: boolean;
	limit: number;
}

/** The refusal codes that no one check owns, with their categories. Codes are public: rename none. */
export const SHARED_REFUSALS = {
	no_tool_call: 'proposal',
	malformed_call: 'proposal',
	truncated_call: 'proposal',
	call_too_large: 'proposal',
	unknown_tool: 'allowlist',
	tool_disabled: 'allowlist',
	wrong_environment: 'allowlist',
	invalid_arguments: 'schema',
	identity_missing: 'identity',
	limit_exceeded: 'limit',
	rule_denied: 'rule',
	rule_error: 'rule',
	approval_required: 'approval',
	approval_pending: 'approval',
	approval_rejected: 'approval',
	approval_expired: 'approval',
	approval_revoked: 'approval',
	approval_void: 'approval',
	reviewer_sent_back: 'reviewer',
	reviewer_needs_person: 'reviewer',
	reviewer_unavailable: 'reviewer',
	gate_skipped: 'integrity',
	invalid_seal: 'integrity',
	stale_facts: 'integrity',
	ambiguous_lookup: 'integrity',
	call_dropped: 'integrity',
	stopped: 'execution',
	key_missing: 'execution',
	key_conflict: 'execution',
	repeated_call: 'execution',
	in_progress: 'execution',
	outcome_unknown: 'execution',
	tool_refused: 'tool',
	tool_unavailable: 'tool',
	invalid_output: 'result',
	effect_mismatch: 'result',
	effect_inconclusive: 'result',
	tenant_mismatch: 'result',
	result_unattested: 'result',
	result_quarantined: 'result',
} as const;

export type RefusalCode = keyof typeof SHARED_REFUSALS;

export interface Issue {
	/** Dotted, as in `items.1.sku`; empty for the value as a whole. */
	path: string;
	rule: string;
	message: string;
}

/** Safe to show to the model or the end user. */
export interface Refusal {
	code: string;
	category: string;
	mayRevise: boolean;
	message: string;
	issues: Issue[];
	retryAfterSeconds?: number;
	approvalId?: string;
}

/** A refusal together with what only an operator may read, which goes to the audit log. */
export interface RefusalWithReasons {
	refusal: Refusal;
	/** Each is `label` or `label: detail`, as in `rule.refundable` or `scope: lacks billing:write`. */
	reasons: string[];
	/** The keys of the findings that the model is now told of. */
	sentBack?: string[];
}

type RefusalExtras = Partial<Omit<Refusal, 'code' | 'category' | 'message'>>;

export function refuse(code: RefusalCode, message: string, extras: RefusalExtras = {}): Refusal {
	return {
		code,
		category: SHARED_REFUSALS[code],
		mayRevise: false,
		message,
		issues: [],
		...extras,
	};
}

export const NO_OTHER_WAY = 'Do not try to get the same effect another way.';

export const NOT_CHECKED = 'The policy could not be checked for this call.';

/** A final refusal: other arguments will not help. */
export function deny(code: RefusalCode, message: string, reasons: string[]): RefusalWithReasons {
	return { refusal: refuse(code, `${message} ${NO_OTHER_WAY}`), reasons };
}

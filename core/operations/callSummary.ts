import { reasonLabel } from '../audit/entry';
import type { AuditRow } from '../model/auditRow';
import { figuresOf } from './reviewerCounts';

export const CALL_OUTCOMES = [
	'done',
	'duplicate',
	'refused',
	'failed',
	'unconfirmed',
	'unknown',
	'waiting',
	'open',
] as const;
export type CallOutcome = (typeof CALL_OUTCOMES)[number];

export const OUTCOME_WORDS: Record<CallOutcome, string> = {
	done: 'Done',
	duplicate: 'Duplicate',
	refused: 'Refused',
	failed: 'Failed',
	unconfirmed: 'Not Confirmed',
	unknown: 'Unknown',
	waiting: 'Waiting',
	open: 'Under Way',
};

/** What the log says of one call, apart from what it sent and got. */
export interface CallSummary {
	/** Sorts the newest first. */
	id: string;
	at: number;
	outcome: CallOutcome;
	tool: string;
	user: string;
	tenant: string;
	environment: string;
	workflowId: string;
	executionId: string;
	traceId: string;
	testRun: boolean;
	/** Why it was refused or failed: the code, and the rules or fields. */
	code: string;
	reasons: string[];
	/** Everyone who approved, edited or rejected it. */
	votes: Array<{ by: string; verdict: string; at: number }>;
	/** While watching: the code that would have stopped it, `ask` or `duplicate`. */
	wouldHave?: string;
	key?: string;
	/** It went to the tool, and has not turned out to have had no effect. */
	sent?: boolean;
	/** Its rows in the log. */
	rows: number[];
	/** The records by which later rows find it. */
	pointers: string[];
}

const ROWS_KEPT = 64;
const NAME_LENGTH = 200;

declare module '../model/store' {
	interface Records {
		call: CallSummary;
	}
}

export function callId(seq: number): string {
	return String(Number.MAX_SAFE_INTEGER - seq);
}

export function newSummary(row: AuditRow): CallSummary {
	return {
		id: callId(row.seq),
		at: Date.parse(row.timestamp),
		outcome: 'open',
		tool: row.tool_name.slice(0, NAME_LENGTH),
		user: row.acting_user,
		tenant: row.tenant_id,
		environment: String(row.details.environment ?? ''),
		workflowId: row.workflow_id,
		executionId: row.execution_id,
		traceId: row.trace_id,
		testRun: row.details.testRun === true,
		code: '',
		reasons: [],
		votes: [],
		rows: [],
		pointers: [],
	};
}

const BY_ROW: Record<string, CallOutcome> = {
	succeeded: 'done',
	duplicate: 'duplicate',
	released: 'failed',
	unverified: 'unconfirmed',
	unknown: 'unknown',
	requested: 'waiting',
	run: 'open',
};

function outcomeAfter(row: AuditRow, { outcome: before, sent }: CallSummary): CallOutcome {
	if (row.event === 'rollback' || row.outcome === 'edit_refused') return before;
	// What is said of a held result leaves the call unconfirmed, until a person accepts it.
	if (before === 'unconfirmed') return row.outcome === 'approved' ? 'done' : before;
	// An inbox and a waiting execution may both take a call up, and the second is turned away.
	if (sent && ['duplicate', 'refused'].includes(row.outcome)) return before;
	// An approval that a failed run gave back ends later.
	if (row.event === 'approval' && ['failed', 'duplicate'].includes(before)) return before;
	if (row.outcome === 'approved') return 'open';
	if (Object.hasOwn(BY_ROW, row.outcome)) return BY_ROW[row.outcome];
	if (row.outcome === 'joined' && row.refusal_code === 'approval_pending') return 'duplicate';
	return row.refusal_code ? 'refused' : before;
}

export function reasonLabels(row: AuditRow): string[] {
	const labels = [...row.validation_reasons, ...row.authz_reasons].map(reasonLabel);
	const general = labels.map((label) =>
		label.replace(/\.\d+(?=\.|$)/g, '.*').slice(0, NAME_LENGTH),
	);
	return [...new Set(general)].slice(0, 8);
}

/** Takes one more of its rows into a summary. */
export function applyRow(call: CallSummary, row: AuditRow): void {
	const { approver, key, watching } = row.details;
	if (call.rows.length < ROWS_KEPT) call.rows.push(row.seq);
	if (typeof key === 'string' && row.outcome === 'run') call.key = key;
	if (typeof approver === 'string' && row.event === 'approval' && row.outcome !== 'edit_refused') {
		const verdict = row.outcome === 'voted' ? 'approved' : row.outcome;
		call.votes.push({ by: approver, verdict, at: Date.parse(row.timestamp) });
	}
	// A reviewer may watch by itself, while every other check is enforced.
	const unheeded = figuresOf(row)?.wouldHave;
	if (unheeded) call.wouldHave ??= unheeded;
	const isEnforced = !watching || row.event === 'verify' || row.refusal_code === 'stopped';
	const wouldHave =
		row.outcome === 'ask' ? 'ask' : row.outcome === 'duplicate' ? 'duplicate' : row.refusal_code;
	if (!isEnforced && wouldHave && row.outcome !== 'unknown') {
		if (!call.wouldHave) Object.assign(call, { wouldHave, reasons: reasonLabels(row) });
		return;
	}
	const outcome = outcomeAfter(row, call);
	if (['run', 'released'].includes(row.outcome)) call.sent = row.outcome === 'run';
	if (outcome === call.outcome) return;
	call.outcome = outcome;
	call.code = row.refusal_code || (outcome === 'failed' ? 'no_effect' : '');
	if (!call.wouldHave) call.reasons = row.refusal_code ? reasonLabels(row) : [];
}

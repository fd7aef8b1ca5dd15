import { reasonLabel } from '../audit/entry';
import { isErased } from '../audit/personalPart';
import type { Json } from '../base/json';
import type { AuditRow } from '../model/auditRow';
import { figuresOf } from './reviewerCounts';

export const CALL_OUTCOMES = [
	'done',
	'duplicate',
	'refused',
	'failed',
	'unconfirmed',
	'unknown',
	'checked',
	'waiting',
	'approved',
	'open',
	'dropped',
	'unanswered',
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
	checked: 'Checked by a Person',
	approved: 'Approved, Not Run Yet',
	open: 'Under Way',
	dropped: 'Not Run',
	unanswered: 'No Answer',
};

/** What the log says of one call. */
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
	/** The start of the message that led to it. */
	asked?: string;
	proposed: Json;
	/** The arguments as an approver last changed them. */
	edited?: Json;
	erased: boolean;
	rows: AuditRow[];
	/** The rows of an earlier delivery that decided the approval on which it ran. */
	borrowed: AuditRow[];
}

const NAME_LENGTH = 200;

export function callId(seq: number): string {
	return String(Number.MAX_SAFE_INTEGER - seq);
}

export function seqOf(id: string): number {
	return Number.MAX_SAFE_INTEGER - Number(id);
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
		asked: row.details.asked as string | undefined,
		proposed: row.details.proposal ?? null,
		erased: isErased(row),
		rows: [],
		borrowed: [],
	};
}

const BY_ROW: Record<string, CallOutcome> = {
	succeeded: 'done',
	duplicate: 'duplicate',
	released: 'failed',
	unverified: 'unconfirmed',
	unknown: 'unknown',
	requested: 'waiting',
	approved: 'approved',
	run: 'open',
};

function outcomeAfter(row: AuditRow, { outcome: before, sent }: CallSummary): CallOutcome {
	if (row.event === 'rollback' || row.outcome === 'edit_refused') return before;
	if (row.outcome === 'checked' || before === 'checked') return 'checked';
	// What is said of a held result leaves the call unconfirmed, until a person accepts it.
	if (before === 'unconfirmed') return row.outcome === 'approved' ? 'done' : before;
	// An inbox and a waiting execution may both take a call up, and the second is turned away.
	if (sent && ['duplicate', 'refused'].includes(row.outcome)) return before;
	// An approval that a failed run gave back ends later.
	if (row.event === 'approval' && ['failed', 'duplicate'].includes(before)) return before;
	// A stop only holds an approved call, which runs once it is lifted.
	if (before === 'approved' && row.refusal_code === 'stopped') return before;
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

function isVote({ event, outcome, details }: AuditRow): boolean {
	return event === 'approval' && outcome !== 'edit_refused' && 'identifiedBy' in details;
}

function applyVote(call: CallSummary, { outcome, timestamp, details }: AuditRow): void {
	// A user who confirmed their own call is erased as its approver too.
	const by = String(details.approver ?? call.user);
	call.votes.push({
		by,
		verdict: outcome === 'voted' ? 'approved' : outcome,
		at: Date.parse(timestamp),
	});
	if (outcome === 'edited') call.edited = details.proposal;
}

export function borrowVotes(call: CallSummary, rows: AuditRow[]): void {
	call.borrowed = rows.filter(isVote);
	for (const row of call.borrowed) applyVote(call, row);
}

/** Takes one more of its rows into a summary. */
export function applyRow(call: CallSummary, row: AuditRow): void {
	const { key, watching } = row.details;
	call.rows.push(row);
	if (typeof key === 'string' && row.outcome === 'run') call.key = key;
	if (isVote(row)) applyVote(call, row);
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

import { CHAIN_START } from '../audit/chain';
import { ChainWalk, type Verification } from '../audit/chainWalk';
import type { JsonObject } from '../base/json';
import type { AuditHead, AuditRow } from '../model/auditRow';
import type { Store } from '../model/store';
import { listAll } from '../state/listAll';
import { describeApproval } from './approvals';
import { reasonLabels } from './callSummary';

export const LOG_EVENTS = [
	'unknown',
	'unconfirmed',
	'limit',
	'burst',
	'expiring',
	'brokenChain',
	'row',
] as const;
export type LogEvent = (typeof LOG_EVENTS)[number];

export interface Watch {
	events: LogEvent[];
	/** Only this workflow's calls. */
	workflowId?: string;
	burst: { refusals: number; withinMs: number };
	expiringWithinMs: number;
}

/** How far one trigger has read. */
export interface Position {
	head: AuditHead;
	/** The times of the latest refusals. */
	refusedAt: number[];
	/** The open requests that have been announced. */
	announced: string[];
	/** Where the round through the older rows stands, and the damage that has been announced. */
	verified: AuditHead;
	brokenAt?: number;
}

const ROWS_AT_ONCE = 5000;
const VERIFIED_AT_ONCE = 2000;

function aboutRow(event: LogEvent, summary: string, row: AuditRow): JsonObject {
	const {
		tool_name: tool,
		acting_user: user,
		tenant_id: tenant,
		workflow_id: workflowId,
		execution_id: executionId,
	} = row;
	const { environment = '', testRun = false } = row.details;
	const about = {
		tool,
		user,
		tenant,
		workflowId,
		executionId,
		traceId: row.trace_id,
		environment,
		testRun,
	};
	return {
		event,
		summary,
		time: row.timestamp,
		seq: row.seq,
		code: row.refusal_code,
		reasons: reasonLabels(row),
		...about,
	};
}

function eventsOf(row: AuditRow, watch: Watch, position: Position): JsonObject[] {
	const found: JsonObject[] = watch.events.includes('row') ? [row as unknown as JsonObject] : [];
	const add = (event: LogEvent, summary: string): unknown =>
		watch.events.includes(event) && found.push(aboutRow(event, summary, row));
	// In each of these the tool's name is the registry's, and no model's.
	if (row.outcome === 'unknown')
		add('unknown', `Nobody knows whether a call of ${row.tool_name} took effect.`);
	if (row.details.watching) return found;
	if (row.outcome === 'unverified')
		add('unconfirmed', `A call of ${row.tool_name} ran, and its result failed a check.`);
	if (row.refusal_code === 'limit_exceeded')
		add('limit', `A call of ${row.tool_name} was refused by a limit.`);
	if (row.outcome !== 'refused') return found;
	const at = Date.parse(row.timestamp);
	const { refusals, withinMs } = watch.burst;
	position.refusedAt = [...position.refusedAt.filter((time) => at - time < withinMs), at];
	if (position.refusedAt.length < refusals) return found;
	position.refusedAt = [];
	add('burst', `${refusals} calls were refused within ${withinMs / 60_000} minutes.`);
	return found;
}

async function expiring(
	store: Store,
	watch: Watch,
	position: Position,
	now: number,
): Promise<JsonObject[]> {
	const [found, open]: [JsonObject[], string[]] = [[], []];
	for await (const approval of listAll(store, { kind: 'approval', state: 'pending' })) {
		if (approval.expiresAt - now > watch.expiringWithinMs) continue;
		open.push(approval.id);
		if (position.announced.includes(approval.id)) continue;
		const { id, tool, user, tenant, approvers, expiresAt } = await describeApproval(
			store,
			approval,
		);
		const summary = `A request for ${approval.call.tool} expires soon, and nobody has decided it.`;
		found.push({
			event: 'expiring',
			summary,
			time: new Date(now).toISOString(),
			approvalId: id,
			tool,
			user,
			tenant,
			approvers,
			expiresAt,
		});
	}
	position.announced = open;
	return found;
}

/** Checks the new rows, and the next stretch of the old ones. */
async function damage(
	store: Store,
	position: Position,
	rows: AuditRow[],
): Promise<Verification | undefined> {
	const { head, anchor } = await store.auditBounds();
	const walk = (from: AuditHead, stretch: AuditRow[]): Verification | undefined => {
		const chain = new ChainWalk(store, from.seq < anchor.seq ? anchor : from);
		const after = stretch.filter(({ seq }) => seq > anchor.seq);
		return after.reduce<Verification | undefined>(
			(failure, row) => failure ?? chain.step(row),
			undefined,
		);
	};
	const older = await store.queryAudit({ cursor: position.verified.seq, limit: VERIFIED_AT_ONCE });
	const cut =
		head.seq < position.head.seq ? new ChainWalk(store, head, position.head).finish() : undefined;
	const failure = cut ?? walk(position.head, rows) ?? walk(position.verified, older);
	const { seq, mac } = older.length === VERIFIED_AT_ONCE ? older.at(-1)! : CHAIN_START;
	position.verified = { seq, mac };
	return failure;
}

export async function startingPosition(store: Store): Promise<Position> {
	return {
		head: (await store.auditBounds()).head,
		refusedAt: [],
		announced: [],
		verified: CHAIN_START,
	};
}

/** What has happened since a position, and the position after it. It changes nothing. */
export async function watchLog(
	store: Store,
	watch: Watch,
	from: Position,
	now: number,
): Promise<{ events: JsonObject[]; position: Position }> {
	const position = structuredClone(from);
	const rows = await store.queryAudit({ cursor: from.head.seq, limit: ROWS_AT_ONCE });
	const events = rows
		.filter((row) => row.workflow_id === (watch.workflowId ?? row.workflow_id))
		.flatMap((row) => eventsOf(row, watch, position));
	if (watch.events.includes('expiring'))
		events.push(...(await expiring(store, watch, position, now)));
	const failure = watch.events.includes('brokenChain') && (await damage(store, position, rows));
	if (failure && !failure.ok && failure.seq !== position.brokenAt) {
		position.brokenAt = failure.seq;
		const summary = `The audit log does not verify. ${failure.problem}`;
		events.push({
			event: 'brokenChain',
			summary,
			time: new Date(now).toISOString(),
			seq: failure.seq,
			problem: failure.problem,
		});
	}
	// A log that has become shorter is read on from its new end.
	const { head } = await store.auditBounds();
	const { seq, mac } = rows.at(-1) ?? (head.seq < from.head.seq ? head : from.head);
	return { events, position: { ...position, head: { seq, mac } } };
}

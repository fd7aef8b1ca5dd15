import { setImmediate } from 'node:timers/promises';
import { auditEntry } from '../audit/entry';
import { isErased } from '../audit/personalPart';
import { ConfigurationError } from '../base/errors';
import type { Json, JsonObject } from '../base/json';
import type { AuditRow } from '../model/auditRow';
import type { Store } from '../model/store';
import { foldedName } from '../state/stops';
import { csvHeader, csvLine } from '../text/csv';
import {
	CALL_OUTCOMES,
	callId,
	newSummary,
	type CallOutcome,
	type CallSummary,
} from './callSummary';
import { LISTED_BY, listName } from './indexCalls';

export interface CallFilter {
	tool?: string;
	user?: string;
	approver?: string;
	workflowId?: string;
	outcome?: string;
	environment?: string;
	tenant?: string;
	from?: number;
	to?: number;
}

export interface CallPage {
	calls: CallSummary[];
	/** Where the next page begins. A page may be short, or empty, and still have one. */
	next?: string;
}

/** The most summaries that one page looks through for filters that no list serves. */
const SEARCHED = 1000;

function fits(call: CallSummary, filter: CallFilter): boolean {
	const is = (wanted: string | undefined, ...values: string[]): boolean =>
		wanted === undefined || values.map(foldedName).includes(foldedName(wanted));
	const fields = ['tool', 'user', 'workflowId', 'outcome', 'environment', 'tenant'] as const;
	return (
		fields.every((field) => is(filter[field], call[field])) &&
		is(filter.approver, ...call.votes.map(({ by }) => by)) &&
		call.at < (filter.to ?? Infinity)
	);
}

/** The summaries after `cursor`, from the narrowest list that the filter names. */
async function candidates(
	store: Store,
	filter: CallFilter,
	cursor: string,
	limit: number,
): Promise<CallSummary[]> {
	const field = LISTED_BY.find((name) => filter[name] !== undefined);
	const isRare = filter.outcome !== undefined && !['done', 'refused'].includes(filter.outcome);
	if (!field || (isRare && field !== 'approver' && field !== 'user')) {
		const state = filter.outcome && `call ${filter.outcome}`;
		return await store.list({ kind: 'call', state, cursor, limit });
	}
	const list = listName(field, filter[field]!);
	const entries = await store.list({ kind: 'callIndex', cursor: list + cursor, limit });
	const own = entries.filter((entry) => entry.list === list);
	const calls = await Promise.all(own.map(({ call }) => store.read('call', call)));
	return calls.filter((call) => call !== undefined);
}

/** One page of calls, the newest first. */
export async function pageOfCalls(
	store: Store,
	given: CallFilter,
	limit: number,
	after?: string,
): Promise<CallPage> {
	const filter = { ...given, outcome: given.outcome?.toLowerCase() };
	if (filter.outcome !== undefined && !CALL_OUTCOMES.includes(filter.outcome as CallOutcome)) {
		throw new ConfigurationError(
			`"${given.outcome}" is no outcome of a call`,
			`Use ${CALL_OUTCOMES.join(', ')}.`,
		);
	}
	const later = filter.to === undefined || after ? undefined : await store.firstRowFrom(filter.to);
	let cursor = after ?? (later ? callId(later) : '');
	const calls: CallSummary[] = [];
	for (let searched = 0; searched < SEARCHED; searched += limit) {
		const found = await candidates(store, filter, cursor, limit);
		for (const call of found) {
			if (call.at < (filter.from ?? 0)) return { calls };
			if (fits(call, filter) && calls.push(call) === limit) return { calls, next: call.id };
		}
		if (found.length < limit) return { calls };
		cursor = found.at(-1)!.id;
	}
	return { calls, next: cursor };
}

export async function* allCalls(
	store: Store,
	filter: CallFilter,
	pageSize = 200,
): AsyncGenerator<CallSummary> {
	for (let page: CallPage | undefined; !page || page.next;) {
		page = await pageOfCalls(store, filter, pageSize, page?.next);
		yield* page.calls;
		await setImmediate();
	}
}

/** The call's rows that retention has kept. */
export async function rowsOf(store: Store, { rows }: CallSummary): Promise<AuditRow[]> {
	return await store.auditRowsAt(rows);
}

const iso = (time: number): string => new Date(time).toISOString();

/** One call in one flat row, for Guard Ledger and for an auditor's file. */
export function describeCall(call: CallSummary, rows: AuditRow[]): JsonObject {
	const last = (name: string): Json =>
		rows.findLast(({ details }) => name in details)?.details[name] ?? null;
	const by = (verdict: string): string[] =>
		call.votes.filter((vote) => vote.verdict === verdict).map((vote) => vote.by);
	const decided = call.votes.at(-1);
	const {
		id,
		tool,
		user,
		tenant,
		outcome,
		code,
		reasons,
		environment,
		workflowId,
		executionId,
		traceId,
		testRun,
	} = call;
	return {
		...{ time: iso(call.at), tool, user, tenant, outcome, code, reasons },
		message: code ? (last('message') ?? last('error')) : null,
		args: last('proposal'),
		facts: last('facts'),
		result: last('result'),
		approvedBy: by('approved'),
		rejectedBy: by('rejected'),
		decidedAt: decided ? iso(decided.at) : null,
		wouldHave: call.wouldHave ?? null,
		erased: rows.some(isErased),
		...{ environment, testRun, workflowId, executionId, traceId, key: call.key ?? null, id },
	};
}

/** The calls as CSV that is safe to open in a spreadsheet, in pieces of whole lines. */
export async function* exportCalls(store: Store, filter: CallFilter): AsyncGenerator<string> {
	const blank = newSummary({
		...auditEntry({ event: 'validate', outcome: '' }),
		seq: 0,
		mac: '',
		timestamp: iso(0),
	});
	yield csvHeader(Object.keys(describeCall(blank, [])));
	for await (const call of allCalls(store, filter)) {
		const cells = Object.values(describeCall(call, await rowsOf(store, call)));
		const isNames = (cell: Json): cell is string[] =>
			Array.isArray(cell) && cell.every((one) => typeof one === 'string');
		yield csvLine(cells.map((cell) => (isNames(cell) ? cell.join(', ') : (cell ?? ''))));
	}
}

import { fingerprint } from '../base/json';
import type { AuditRow } from '../model/auditRow';
import type { CallLabel } from '../model/call';
import type { Store, Transaction } from '../model/store';
import {
	applyRow,
	borrowVotes,
	newSummary,
	type CallOutcome,
	type CallSummary,
} from './callSummary';

/** All that is kept of a call beside the log. The rest is read from its rows, where it can be erased. */
export interface StoredCall {
	id: string;
	outcome: CallOutcome;
	rows: number[];
	/** The rows of an earlier delivery that decided the approval on which it ran. */
	votes?: number[];
}

declare module '../model/store' {
	interface Records {
		callRows: StoredCall;
	}
}

/** Of a call with more than twice as many rows, those in the middle are left out. */
const ROWS_KEPT = 32;
const ROWS_AT_ONCE = 250;

/** Calls of 1.0.0 have no name of their own, but their trace and their provider's id come close. */
function refOf(ref: unknown, trace: string, id: string): string {
	return typeof ref === 'string' ? ref : fingerprint([trace, id]).slice(0, 24);
}

export const refOfRow = (row: AuditRow): string =>
	refOf(row.details.call, row.trace_id, row.call_id);

export const refOfCall = ({ ref, caller, id }: CallLabel): string => refOf(ref, caller.traceId, id);

export function saveCall(tx: Transaction, { id, outcome, rows, borrowed }: CallSummary): void {
	const seqs = rows.map(({ seq }) => seq);
	seqs.splice(ROWS_KEPT, Math.max(0, seqs.length - 2 * ROWS_KEPT));
	const votes = borrowed.length > 0 ? borrowed.map(({ seq }) => seq) : undefined;
	const index = { state: outcome, owner: refOfRow(rows[0]) };
	tx.put('callRows', id, { id, outcome, rows: seqs, votes }, index);
}

/** Leaves out a call whose first row retention has removed, or that cannot be read. */
export async function loadCalls(
	store: Store,
	given: Array<StoredCall | undefined>,
): Promise<CallSummary[]> {
	const stored = given.filter((one) => one !== undefined);
	const seqs = stored.flatMap(({ rows, votes = [] }) => [...rows, ...votes]);
	const found = new Map<number, AuditRow>();
	for (let from = 0; from < seqs.length; from += ROWS_AT_ONCE) {
		for (const row of await store.auditRowsAt(seqs.slice(from, from + ROWS_AT_ONCE)))
			if (row.timestamp) found.set(row.seq, row);
	}
	const read = (some: number[]): AuditRow[] => some.flatMap((seq) => found.get(seq) ?? []);
	return stored
		.filter(({ rows }) => found.has(rows[0]))
		.map(({ outcome, rows, votes = [] }) => {
			const call = newSummary(found.get(rows[0])!);
			for (const row of read(rows)) applyRow(call, row);
			borrowVotes(call, read(votes));
			return Object.assign(call, { outcome });
		});
}

export async function callWithId(store: Store, id: string): Promise<CallSummary | undefined> {
	return (await loadCalls(store, [await store.read('callRows', id)]))[0];
}

/** For each, the newest call that has it. */
export async function callsWithRefs(store: Store, refs: string[]): Promise<CallSummary[]> {
	const stored = refs.map((owner) => store.list({ kind: 'callRows', owner, limit: 1 }));
	return await loadCalls(store, (await Promise.all(stored)).flat());
}

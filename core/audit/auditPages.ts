import { setImmediate } from 'node:timers/promises';
import type { Store } from '../model/store';
import type { AuditQuery, AuditRow } from '../model/auditRow';

const PAGE_SIZE = 500;

/** `wanted` spares a search the rest of the log when few rows will be taken. */
export async function* auditRows(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
	wanted = Infinity,
): AsyncGenerator<AuditRow> {
	for await (const page of auditPages(store, query, Math.min(wanted, PAGE_SIZE))) yield* page;
}

/** The rows that match, up to the head as it was at the start. Other work runs between pages. */
export async function* auditPages(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
	pageSize = PAGE_SIZE,
): AsyncGenerator<AuditRow[]> {
	const { head } = await store.auditBounds();
	let cursor = query.cursor ?? (query.newestFirst ? head.seq + 1 : 0);
	for (;;) {
		const found = await store.queryAudit({ ...query, cursor, limit: pageSize });
		const rows = found.filter((row) => row.seq <= head.seq);
		if (rows.length > 0) yield rows;
		if (rows.length < pageSize) return;
		cursor = rows[pageSize - 1].seq;
		await setImmediate();
	}
}

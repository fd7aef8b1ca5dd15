import { setImmediate } from 'node:timers/promises';
import type { Store } from '../store';
import type { AuditQuery, AuditRow } from './types';

const PAGE_SIZE = 500;

export async function* auditRows(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
): AsyncGenerator<AuditRow> {
	for await (const page of auditPages(store, query)) yield* page;
}

/** The rows that match, up to the head as it was at the start. Other work runs between pages. */
export async function* auditPages(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
): AsyncGenerator<AuditRow[]> {
	const { head } = await store.auditBounds();
	let cursor = query.cursor ?? (query.newestFirst ? head.seq + 1 : 0);
	for (;;) {
		const found = await store.queryAudit({ ...query, cursor, limit: PAGE_SIZE });
		const rows = found.filter((row) => row.seq <= head.seq);
		if (rows.length > 0) yield rows;
		if (rows.length < PAGE_SIZE) return;
		cursor = rows[PAGE_SIZE - 1].seq;
		await setImmediate();
	}
}

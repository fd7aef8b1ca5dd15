import type { AuditQuery, AuditRow } from '../model/auditRow';
import type { Store } from '../model/store';
import { csvHeader, csvLine } from '../text/csv';
import { auditPages } from './auditPages';
import { auditEntry } from './entry';
import { exportLine } from './exportLine';
import { lockRetired } from './secrets';

const COLUMNS = [
	'seq',
	'timestamp',
	...Object.keys(auditEntry({ event: 'validate', outcome: '' })),
	'mac',
] as Array<keyof AuditRow>;

/** Gives the export in pieces, each of whole lines. */
export async function* exportAudit(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
	format: 'jsonl' | 'csv',
): AsyncIterable<string> {
	if (format === 'csv') yield csvHeader(COLUMNS);
	let isFirst = true;
	for await (const rows of auditPages(store, query)) {
		if (format === 'csv') {
			yield rows.map((row) => csvLine(COLUMNS.map((column) => row[column]))).join('');
			continue;
		}
		const first = isFirst
			? {
					...rows[0],
					previous_mac: await macBefore(store, rows[0]),
					retired_secrets: lockRetired(store) || undefined,
				}
			: rows[0];
		isFirst = false;
		yield [first, ...rows.slice(1)].map((row) => `${exportLine(row)}\n`).join('');
	}
}

/** With it, a file that starts in the middle of the log can be verified from its first row. */
async function macBefore(store: Store, row: AuditRow): Promise<string> {
	const [previous] = await store.queryAudit({ cursor: row.seq, newestFirst: true, limit: 1 });
	return (previous ?? (await store.auditBounds()).anchor).mac;
}

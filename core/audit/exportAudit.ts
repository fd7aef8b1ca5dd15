import type { Store } from '../model/store';
import { auditPages } from './auditPages';
import { auditEntry } from './entry';
import { exportLine } from './exportLine';
import type { AuditQuery, AuditRow } from '../model/auditRow';

const COLUMNS = [
	'seq',
	'timestamp',
	...Object.keys(auditEntry({ event: 'validate', outcome: '' })),
	'mac',
] as Array<keyof AuditRow>;

/** Spreadsheets skip leading blanks, and some take the full-width signs too. */
const FORMULA_START = /^[\s\p{Cc}\p{Cf}=+\-@＝＋－＠]/u;

/** Gives the export in pieces, each of whole lines. */
export async function* exportAudit(
	store: Store,
	query: Omit<AuditQuery, 'limit'>,
	format: 'jsonl' | 'csv',
): AsyncIterable<string> {
	// The byte order mark makes Excel read the file as UTF-8.
	if (format === 'csv') yield `\uFEFF${COLUMNS.join(',')}\r\n`;
	let isFirst = true;
	for await (const rows of auditPages(store, query)) {
		if (format === 'csv') {
			yield rows.map(csvLine).join('');
			continue;
		}
		const first = isFirst ? { ...rows[0], previous_mac: await macBefore(store, rows[0]) } : rows[0];
		isFirst = false;
		yield [first, ...rows.slice(1)].map((row) => `${exportLine(row)}\n`).join('');
	}
}

/** With it, a file that starts in the middle of the log can be verified from its first row. */
async function macBefore(store: Store, row: AuditRow): Promise<string> {
	const [previous] = await store.queryAudit({ cursor: row.seq, newestFirst: true, limit: 1 });
	return (previous ?? (await store.auditBounds()).anchor).mac;
}

function csvLine(row: AuditRow): string {
	return `${COLUMNS.map((column) => csvCell(row[column])).join(',')}\r\n`;
}

function csvCell(value: unknown): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	// Where the separator is a semicolon or a tab, a cell may start in the middle of this text.
	const inert = text.replace(/[;\t\r\n](?=[ "]*[=+\-@＝＋－＠])/g, "$&'");
	return `"${FORMULA_START.test(text) ? "'" : ''}${inert.replaceAll('"', '""')}"`;
}

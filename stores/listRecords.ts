import { giveWay, hasRunLong, type RecordQuery } from '../core';
import type { Driver, SqlValue } from './driver';
import { recordKey, storageKey } from './storageKey';

/** A page's larger bodies are read one by one, as all at once they would hold up the event loop. */
const COLUMNS = 'key, CASE WHEN octet_length(body) <= 100000 THEN body END AS body';

export async function listRecords<T>(driver: Driver, query: RecordQuery): Promise<T[]> {
	const { kind, cursor, due, limit } = query;
	// Left to choose, a planner walks the whole kind in key order to find the few that are due.
	const source = due
		? `WITH due AS MATERIALIZED (SELECT * FROM @records WHERE due_at <= ?) SELECT ${COLUMNS} FROM due`
		: `SELECT ${COLUMNS} FROM @records`;
	const values: SqlValue[] = due ? [await driver.now()] : [];
	// A kind's keys start with `kind:`, and `;` is the character after `:`.
	const conditions = [cursor === undefined ? 'key >= ?' : 'key > ?', 'key < ?'];
	values.push(recordKey(kind, cursor ?? ''), `${kind};`);
	for (const column of ['state', 'owner'] as const) {
		const value = query[column];
		if (value === undefined) continue;
		conditions.push(`${column} = ?`);
		values.push(storageKey(value));
	}
	const rows = await driver.all<{ key: string; body: string | null }>(
		`${source} WHERE ${conditions.join(' AND ')} ORDER BY key LIMIT ?`,
		[...values, Math.max(0, Math.floor(limit))],
	);
	const records: T[] = [];
	for (const row of rows) {
		const [whole] =
			row.body === null
				? await driver.all<{ body: string }>('SELECT body FROM @records WHERE key = ?', [row.key])
				: [row];
		// It was removed meanwhile, and a short page would be taken for the last.
		if (!whole) return await listRecords(driver, query);
		records.push(JSON.parse(whole.body!) as T);
		if (hasRunLong()) await giveWay();
	}
	return records;
}

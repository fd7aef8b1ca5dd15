import type { RecordQuery } from '../core';
import type { Driver, SqlValue } from './driver';
import { recordKey, storageKey } from './storageKey';

export async function listRecords<T>(driver: Driver, query: RecordQuery): Promise<T[]> {
	const { kind, cursor, due, limit } = query;
	// Left to choose, a planner walks the whole kind in key order to find the few that are due.
	const source = due
		? 'WITH due AS MATERIALIZED (SELECT * FROM @records WHERE due_at <= ?) SELECT body FROM due'
		: 'SELECT body FROM @records';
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
	const rows = await driver.all<{ body: string }>(
		`${source} WHERE ${conditions.join(' AND ')} ORDER BY key LIMIT ?`,
		[...values, Math.max(0, Math.floor(limit))],
	);
	return rows.map((row) => JSON.parse(row.body) as T);
}

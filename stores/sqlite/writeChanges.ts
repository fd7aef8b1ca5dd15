import { setTimeout } from 'node:timers/promises';
import { giveWay, hasRunLong, type AuditHead } from '../../core';
import type { Chain } from '../../core/operations';
import { chainRow } from '../chainRow';
import type { Changes, LogRow, SqlValue } from '../driver';
import { setColumns, type Meta } from '../meta';
import type { Connection } from './connection';
import type { Journal } from './journal';

type Statement = [sql: string, ...values: SqlValue[]];

/** After writing for this long, the commit's own sync would hold up the event loop. */
const LONG_MS = 15;

const PUT_RECORD = `INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET state = excluded.state,
	owner = excluded.owner, due_at = excluded.due_at, prune_at = excluded.prune_at, body = excluded.body`;

function* stateChanges(changes: Changes, now: number): Generator<Statement> {
	for (const key of changes.removedRecords) yield ['DELETE FROM records WHERE key = ?', key];
	for (const { key, state, owner, due_at, prune_at, body } of changes.records) {
		yield [PUT_RECORD, key, state, owner, due_at, prune_at, body];
	}
	for (const name of changes.removedCounters)
		yield ['DELETE FROM counters WHERE counter = ?', name];
	for (const { counter, total } of changes.counters) {
		yield ['REPLACE INTO counters VALUES (?, ?)', counter, total];
	}
	for (const name of changes.expiredCounters) {
		yield ['DELETE FROM spends WHERE counter = ? AND expires_at <= ?', name, now];
	}
	for (const { counter, ref } of changes.givenBack) {
		yield ['DELETE FROM spends WHERE counter = ? AND ref = ?', counter, ref];
	}
	for (const { counter, ref, amount, expires_at } of changes.spends) {
		yield ['INSERT INTO spends VALUES (?, ?, ?, ?)', counter, ref, amount, expires_at];
	}
}

/** Writes and commits. Gives the newest row that it added to the log. */
export async function writeChanges(
	connection: Connection,
	changes: Changes,
	{ meta, now, chain, journal }: { meta: Meta; now: number; chain: Chain; journal?: Journal },
): Promise<LogRow | undefined> {
	const run = (...[sql, ...values]: Statement): unknown => connection.statement(sql).run(...values);
	const start = performance.now();
	for (const statement of stateChanges(changes, now)) {
		run(...statement);
		if (hasRunLong()) await giveWay();
	}
	const head: AuditHead = { seq: meta.head_seq, mac: meta.head_mac };
	let last: LogRow | undefined;
	for (const row of changes.log) {
		last = chainRow(chain, last ?? head, row);
		// OR FAIL spares SQLite a statement journal for each row; a failure rolls all back anyway.
		run(
			'INSERT OR FAIL INTO audit VALUES (?, ?, ?, ?, ?)',
			last.seq,
			row.time,
			row.trace,
			row.entry,
			last.mac,
		);
		if (hasRunLong()) await giveWay();
	}
	if (last || changes.meta) {
		const [sql, values] = setColumns({
			...changes.meta,
			...(last && { head_seq: last.seq, head_mac: last.mac }),
		});
		run(sql, ...values);
	}
	if (changes.trimLogTo !== undefined) run('DELETE FROM audit WHERE seq <= ?', changes.trimLogTo);
	const isLong = performance.now() - start >= LONG_MS;
	if (isLong) await journal?.sync();
	run('COMMIT');
	// A large commit is one block, and the next step must not add to it.
	if (isLong) await setTimeout();
	return last;
}

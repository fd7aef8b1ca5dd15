import { StoreError } from '../../core';
import type { Changes, Driver, Loaded, Session, SqlValue } from '../driver';
import { requireMeta, type Meta } from '../meta';
import { REPLACE_RECORD } from '../replaceRecord';
import type { Connection } from './connection';

const PUT_RECORD = `INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ${REPLACE_RECORD}`;

/** One connection serves reads too: a commit's writes are made in one synchronous run. */
export function sqliteDriver(connection: Connection, clock = (): number => Date.now()): Driver {
	const all = connection.all.bind(connection);
	return {
		kind: 'embedded',
		positionFunction: 'instr',
		all,
		now: async () => clock(),
		close: async () => connection.close(),
		async begin(): Promise<Session> {
			await connection.exec('BEGIN IMMEDIATE');
			try {
				const meta = requireMeta((await all<Meta>('SELECT * FROM meta'))[0]);
				if (meta.moved_to !== null) {
					throw new StoreError(
						`The embedded store was moved to PostgreSQL (${meta.moved_to}), and takes no more writes. Choose that store in the Tool Guard credential.`,
					);
				}
				const now = clock();
				return {
					meta,
					now,
					all,
					load: (keys, counters) => connection.attempt(() => load(connection, keys, counters, now)),
					commit: async (changes) => commit(connection, changes, now),
					release: async () => connection.rollBack(),
				};
			} catch (error) {
				connection.rollBack();
				throw error;
			}
		},
	};
}

function load(connection: Connection, keys: string[], counters: string[], now: number): Loaded {
	const each = <Row>(sql: string, names: string[], ...rest: SqlValue[]): Row[] =>
		names.flatMap((name) => connection.statement(sql).all(name, ...rest) as Row[]);
	return {
		records: each('SELECT key, body FROM records WHERE key = ?', keys),
		counters: each('SELECT counter, total FROM counters WHERE counter = ?', counters),
		expired: each(
			'SELECT counter, amount FROM spends WHERE counter = ? AND expires_at <= ?',
			counters,
			now,
		),
	};
}

function commit(connection: Connection, changes: Changes, now: number): void {
	const run = (sql: string, ...values: SqlValue[]): unknown =>
		connection.statement(sql).run(...values);

	for (const key of changes.removedRecords) run('DELETE FROM records WHERE key = ?', key);
	for (const { key, state, owner, due_at, prune_at, body } of changes.records) {
		run(PUT_RECORD, key, state, owner, due_at, prune_at, body);
	}
	for (const name of changes.removedCounters) run('DELETE FROM counters WHERE counter = ?', name);
	for (const { counter, total } of changes.counters) {
		run('REPLACE INTO counters VALUES (?, ?)', counter, total);
	}
	for (const name of changes.expiredCounters) {
		run('DELETE FROM spends WHERE counter = ? AND expires_at <= ?', name, now);
	}
	for (const { counter, ref } of changes.givenBack) {
		run('DELETE FROM spends WHERE counter = ? AND ref = ?', counter, ref);
	}
	for (const { counter, ref, amount, expires_at } of changes.spends) {
		run('INSERT INTO spends VALUES (?, ?, ?, ?)', counter, ref, amount, expires_at);
	}
	for (const { seq, time, trace, entry, mac } of changes.log) {
		// OR FAIL spares SQLite a statement journal for each row; a failure rolls all back anyway.
		run('INSERT OR FAIL INTO audit VALUES (?, ?, ?, ?, ?)', seq, time, trace, entry, mac);
	}
	const head = changes.log.at(-1);
	if (head) run('UPDATE meta SET head_seq = ?, head_mac = ?', head.seq, head.mac);
	if (changes.anchor) {
		const { seq, mac, seal } = changes.anchor;
		run('UPDATE meta SET anchor_seq = ?, anchor_mac = ?, anchor_seal = ?', seq, mac, seal);
	}
	if (changes.trimLogTo !== undefined) run('DELETE FROM audit WHERE seq <= ?', changes.trimLogTo);
	run('COMMIT');
}

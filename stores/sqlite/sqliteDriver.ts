import { statSync } from 'node:fs';
import { StoreError } from '../../core';
import type { Driver, Loaded, Session, SqlValue, Wanted } from '../driver';
import { sight } from '../sight';
import type { Connection } from './connection';
import { Journal } from './journal';
import { writeChanges } from './writeChanges';

const SIZE = 'SELECT page_count * page_size AS bytes FROM pragma_page_count(), pragma_page_size()';

/** Every session is alone. One connection serves reads too, which wait while a commit is written. */
export function sqliteDriver(
	connection: Connection,
	clock = (): number => Date.now(),
	file?: string,
): Driver {
	const identity = (): bigint | undefined =>
		file === undefined ? undefined : statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
	const opened = identity();
	const journal = file === undefined ? undefined : new Journal(file);
	let writing: Promise<unknown> | undefined;
	const all: Driver['all'] = async (sql, values) => {
		while (writing) await writing;
		return await connection.all(sql, values);
	};
	return {
		kind: 'embedded',
		positionFunction: 'instr',
		all,
		clock,
		now: async () => clock(),
		close: async () => connection.close(),
		size: async () => (await all<{ bytes: number }>(SIZE))[0].bytes,
		emptyJournal: async () => await journal?.empty(),
		async begin(request): Promise<Session> {
			// SQLite would go on writing to a file that nobody can open again.
			if (identity() !== opened) {
				throw new StoreError(
					`Tool Guard has stopped all calls, as ${file} was removed or replaced while n8n was running. Stop n8n, put back the newest backup of that folder if you have one, and start n8n again.`,
				);
			}
			await journal?.checkpointIfDue();
			await connection.exec('BEGIN IMMEDIATE');
			try {
				const meta = await sight(connection, request.witnessedRow);
				if (meta.moved_to !== null) {
					throw new StoreError(
						`The embedded store was moved to PostgreSQL (${meta.moved_to}), and takes no more writes. Choose that store in the Tool Guard credential.`,
					);
				}
				const now = clock();
				const read: Session['load'] = (wanted) =>
					connection.attempt(() => load(connection, wanted, now));
				return {
					meta,
					now,
					all,
					loaded: await read(request),
					load: read,
					async commit(changes, chain) {
						if (!changes) return true;
						const written = writeChanges(connection, changes, { meta, now, chain, journal });
						writing = written
							.catch(() => connection.rollBack())
							.finally(() => (writing = undefined));
						const head = await written;
						if (changes.meta?.doubt) await journal?.emptyBeforeRestore();
						return head ?? true;
					},
					release: async () => connection.rollBack(),
				};
			} catch (error) {
				connection.rollBack();
				throw error;
			}
		},
	};
}

function load(connection: Connection, { keys, counters }: Wanted, now: number): Loaded {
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

import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { setTimeout } from 'node:timers/promises';
import { StoreError } from '../../core';
import type { Reader, SqlValue } from '../driver';
import { storeFailure } from '../storeFailure';
import { JOURNAL_BYTES } from './journal';

const BUSY_TIMEOUT_MS = 20_000;
const SQLITE_BUSY = 5;

const SETTINGS = `
	PRAGMA journal_mode = WAL;
	PRAGMA synchronous = FULL;
	PRAGMA secure_delete = ON;
	-- On macOS, only this reaches the disk.
	PRAGMA fullfsync = ON;
	PRAGMA wal_autocheckpoint = 64000;
	PRAGMA journal_size_limit = ${JOURNAL_BYTES};
	PRAGMA cache_size = -16000;
	PRAGMA temp_store = MEMORY;
`;

/** One SQLite connection, with its statements prepared once. */
export class Connection implements Reader {
	readonly #statements = new Map<string, StatementSync>();

	private constructor(readonly database: DatabaseSync) {}

	static async open(path: string): Promise<Connection> {
		const sqlite = process.getBuiltinModule?.('node:sqlite');
		if (!sqlite) {
			throw new StoreError(
				`The embedded store needs Node.js 22.13 or later, and this is ${process.version}. Update Node.js, or choose PostgreSQL in the Tool Guard credential.`,
			);
		}
		const connection = new Connection(new sqlite.DatabaseSync(path));
		try {
			await connection.exec(SETTINGS);
			return connection;
		} catch (error) {
			connection.close();
			throw error;
		}
	}

	statement(sql: string): StatementSync {
		let statement = this.#statements.get(sql);
		if (!statement) {
			statement = this.database.prepare(sql.replaceAll('@', ''));
			this.#statements.set(sql, statement);
		}
		return statement;
	}

	all<Row>(sql: string, values: SqlValue[] = []): Promise<Row[]> {
		return this.attempt(() => this.statement(sql).all(...values) as Row[]);
	}

	exec(sql: string): Promise<void> {
		return this.attempt(() => this.database.exec(sql));
	}

	/** Waits out another process's lock here, as SQLite's own wait would stop the event loop. */
	async attempt<T>(action: () => T): Promise<T> {
		const deadline = performance.now() + BUSY_TIMEOUT_MS;
		for (;;) {
			try {
				return action();
			} catch (error) {
				const isBusy = (((error as { errcode?: number }).errcode ?? 0) & 0xff) === SQLITE_BUSY;
				if (!isBusy || performance.now() > deadline) {
					throw storeFailure(error, 'The embedded store');
				}
			}
			await setTimeout(1 + Math.random() * 4);
		}
	}

	rollBack(): void {
		try {
			if (this.database.isTransaction !== false) this.database.exec('ROLLBACK');
		} catch {
			// After some failures, a full disk for one, SQLite has rolled back by itself.
		}
	}

	close(): void {
		this.#statements.clear();
		this.database.close();
	}
}

import { escapeIdentifier, Pool, type PoolClient, type QueryResult } from 'pg';
import { StoreError } from '../../core';
import type { Reader } from '../driver';
import { fail } from './fail';
import { poolConfig, schemaOf, TIMEOUTS, type PostgresSettings } from './settings';

// Set for each transaction and not for the connection, which a pooler may share.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL lock_timeout = ${TIMEOUTS.lock};
	SET LOCAL statement_timeout = ${TIMEOUTS.statement};
	SET LOCAL idle_in_transaction_session_timeout = ${TIMEOUTS.idleInTransaction};
	SELECT
		CASE WHEN current_setting('synchronous_commit') = 'off'
			THEN set_config('synchronous_commit', 'on', true) END,
		CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL
			THEN set_config('transaction_timeout', '${TIMEOUTS.transaction}', true) END;`;

const DROPPED = /^(57P0[125]|08...|ECONNRESET|EPIPE)$|^Connection terminated|not queryable$/;

/** A pool of connections to one schema. */
export class Database implements Reader {
	readonly schema: string;
	readonly #pool: Pool;

	constructor(settings: Omit<PostgresSettings, 'secret'>) {
		this.schema = schemaOf(settings);
		this.#pool = new Pool(poolConfig(settings));
		// Unheard, these events would end the process. The failure shows in the next statement.
		this.#pool.on('error', () => {});
		this.#pool.on('connect', (client) => client.on('error', () => {}));
	}

	/** Numbers each `?`, and puts each `@name` in the schema. A bare `@` is the schema itself. */
	translate(sql: string): string {
		let count = 0;
		const schema = escapeIdentifier(this.schema);
		return sql.replace(/\?|@(\w*)/g, (mark, name: string) => {
			if (mark === '?') return `$${++count}`;
			return name ? `${schema}.${name}` : schema;
		});
	}

	async all<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
		const { client, result } = await this.#first(this.translate(sql), values);
		client.release();
		return result.rows as Row[];
	}

	/** For a statement that writes. If its connection drops it may have been committed, so it is not sent again. */
	async once<Row>(sql: string, values: unknown[]): Promise<Row[]> {
		return (await this.#pool.query(this.translate(sql), values).catch(fail)).rows as Row[];
	}

	/** Begins a transaction and runs `sql` in one round trip. Gives the rows of each statement. */
	async begin(sql = ''): Promise<{ transaction: DatabaseTransaction; results: unknown[][] }> {
		const { client, result } = await this.#first(BEGIN + this.translate(sql));
		return {
			transaction: new DatabaseTransaction(this, client),
			results: (result as unknown as QueryResult[]).map(({ rows }) => rows),
		};
	}

	async close(): Promise<void> {
		await this.#pool.end();
	}

	/** Any idle connection may have died with the server, so a first statement tries the next. */
	async #first(
		sql: string,
		values?: unknown[],
	): Promise<{ client: PoolClient; result: QueryResult }> {
		for (let retries = this.#pool.totalCount; ; retries--) {
			const client = await this.#pool.connect().catch(fail);
			try {
				return { client, result: await client.query(sql, values) };
			} catch (error) {
				client.release(true);
				const { code, message } = error as Error & { code?: string };
				if (retries === 0 || !DROPPED.test(code ?? message)) fail(error);
			}
		}
	}
}

export class DatabaseTransaction implements Reader {
	#client: PoolClient | undefined;
	#latest: Promise<unknown> = Promise.resolve();

	constructor(
		private readonly database: Database,
		client: PoolClient,
	) {
		this.#client = client;
	}

	/** A connection takes one statement at a time, and the first to fail ends the transaction. */
	all<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
		const rows = this.#latest.then(async () => {
			if (!this.#client) throw new StoreError('The transaction has ended.');
			try {
				return (await this.#client.query(this.database.translate(sql), values)).rows as Row[];
			} catch (error) {
				this.#release(true);
				return fail(error);
			}
		});
		this.#latest = rows;
		return rows;
	}

	async commit(): Promise<void> {
		await this.all('COMMIT');
		this.#release(false);
	}

	/** Does nothing once the transaction has ended. */
	async rollBack(): Promise<void> {
		await this.all('ROLLBACK').catch(() => {});
		this.#release(false);
	}

	#release(destroy: boolean): void {
		this.#client?.release(destroy);
		this.#client = undefined;
	}
}

import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Client, escapeIdentifier } from 'pg';
import {
	startPostgres,
	type Postgres,
	type PostgresOptions,
} from '../../harness/services/postgres';
import { openStore, type Place } from '../../stores/openStore';
import type { PostgresSettings } from '../../stores/postgres/settings';

export const SECRET = 'a sample secret of more than 32 characters';
export const KINDS = ['embedded', 'postgres'] as const;

/** Gives a test file new places for stores, and cleans up after it. */
export function useBackends({
	postgres = true,
	tls,
}: { postgres?: boolean } & PostgresOptions = {}) {
	let server: Postgres;
	const root = mkdtempSync(join(tmpdir(), 'tool-guard-stores-'));
	const opened = [];
	beforeAll(async () => {
		if (postgres) server = await startPostgres({ tls });
	});
	afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
	afterAll(async () => {
		await server?.stop();
		rmSync(root, { recursive: true });
	});

	const folder = () => join(root, randomUUID());
	const settings = (changes: Partial<PostgresSettings> = {}): PostgresSettings => ({
		...server,
		schema: randomUUID(),
		tls: 'disable',
		maxConnections: 4,
		secret: SECRET,
		...changes,
	});
	return {
		folder,
		settings,
		server: () => server,
		place: (kind): Place => (kind === 'embedded' ? folder() : settings()),
		async open(place: Place, clock?: () => number, witnessFile?: string) {
			const store = await openStore(place, { clock, witnessFile });
			opened.push(store);
			return store;
		},
	};
}

/** Runs SQL as someone with access to the database would. Gives the rows of a lone SELECT. */
export async function runSql(place: Place, sql: string) {
	if (typeof place === 'string') {
		const database = new DatabaseSync(join(place, 'store.sqlite'));
		try {
			return sql.startsWith('SELECT') ? database.prepare(sql).all() : database.exec(sql);
		} finally {
			database.close();
		}
	}
	const client = new Client(place);
	await client.connect();
	try {
		await client.query(`SET search_path = ${escapeIdentifier(place.schema)}`);
		return (await client.query(sql)).rows;
	} finally {
		await client.end();
	}
}

/** Every byte of the embedded store's files, or every row of PostgreSQL's tables. */
export async function allStored(place: Place): Promise<string> {
	if (typeof place === 'string')
		return readdirSync(place)
			.map((name) => readFileSync(join(place, name), 'latin1'))
			.join('');
	const tables = ['meta', 'records', 'counters', 'spends', 'audit', 'pending'];
	return JSON.stringify(await Promise.all(tables.map((table) => runSql(place, `TABLE ${table}`))));
}

export function dropAuditTriggers(place: Place) {
	return runSql(
		place,
		typeof place === 'string'
			? ['update', 'delete', 'replace'].map((name) => `DROP TRIGGER audit_no_${name};`).join('')
			: 'ALTER TABLE audit DISABLE TRIGGER USER',
	);
}

/** Copies a store's data, and gives the way to put that copy back. */
export async function backUp(place: Place): Promise<() => Promise<unknown>> {
	const name = `copy_${randomUUID().slice(0, 8)}`;
	if (typeof place === 'string') {
		cpSync(place, place + name, { recursive: true });
		return async () => {
			rmSync(place, { recursive: true });
			cpSync(place + name, place, { recursive: true });
		};
	}
	const each = (sql) =>
		['meta', 'records', 'counters', 'spends', 'audit', 'pending'].map(sql).join(';');
	await runSql(
		place,
		each((table) => `CREATE TABLE ${table}_${name} AS TABLE ${table}`),
	);
	const putBack = (table) =>
		`DELETE FROM ${table}; INSERT INTO ${table} OVERRIDING SYSTEM VALUE TABLE ${table}_${name}`;
	return () => runSql(place, `SET session_replication_role = replica; ${each(putBack)}`);
}

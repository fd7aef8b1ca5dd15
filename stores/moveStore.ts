import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StoreError } from '../core';
import type { Meta } from './meta';
import { Database, type DatabaseTransaction } from './postgres/database';
import { migrate } from './postgres/migrate';
import { secretOf, type PostgresSettings } from './postgres/settings';
import { insertRows, TABLES, type Table } from './postgres/statement';
import type { Connection } from './sqlite/connection';
import { DATABASE_FILE, openFolder } from './sqlite/openFolder';
import { storeFailure } from './storeFailure';

const BATCH_ROWS = 1_000;
const BATCH_CHARACTERS = 4_000_000;

/** How many rows of each table were moved. */
export type Moved = Record<Table, number>;

/**
 * Moves the embedded store in `folder` into an empty PostgreSQL store with the same secret. At no
 * moment do both take writes with its data. A move that was cut short can be run again.
 */
export async function moveStore(folder: string, settings: PostgresSettings): Promise<Moved> {
	if (!existsSync(join(folder, DATABASE_FILE))) {
		throw new StoreError(`There is no embedded store in ${folder}.`);
	}
	const target = new Database(settings);
	const { connection: source, secret } = await openFolder(folder);
	try {
		if (!secret.equals(secretOf(settings))) {
			throw new StoreError(
				`The PostgreSQL store needs the embedded store's secret, which is in ${join(folder, 'secret')}.`,
			);
		}
		const place = `${settings.host.trim()}:${settings.port}, database ${settings.database.trim()}, schema ${target.schema}`;
		await source.exec('BEGIN IMMEDIATE');
		const [meta] = await source.all<Meta>('SELECT * FROM meta');
		if (meta.moved_to !== null && meta.moved_to !== place) {
			throw new StoreError(`The embedded store was moved already, to ${meta.moved_to}.`);
		}
		await migrate(target, secret);
		const { transaction } = await target.begin('SELECT FROM @meta FOR UPDATE');
		try {
			const moved = await copy(source, transaction, meta);
			await source.all('UPDATE meta SET moved_to = ?', [place]);
			await source.exec('COMMIT');
			await transaction.commit();
			return moved;
		} finally {
			await transaction.rollBack();
		}
	} catch (error) {
		throw storeFailure(error, 'The move');
	} finally {
		source.close();
		await target.close();
	}
}

async function copy(source: Connection, target: DatabaseTransaction, meta: Meta): Promise<Moved> {
	const anyRow = TABLES.map((table) => `(SELECT FROM @${table} LIMIT 1)`).join(' UNION ALL ');
	if ((await target.all(anyRow)).length > 0) {
		throw new StoreError('The PostgreSQL store holds data already. Choose an empty schema.');
	}
	// A large store takes longer than an ordinary transaction may.
	await target.all(
		"SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'",
	);
	const moved: Moved = { records: 0, counters: 0, spends: 0, audit: 0 };
	for (const table of TABLES) {
		for (const rows of batches(source, table)) {
			const { sql, values } = insertRows(table, rows);
			await target.all(sql, values);
			moved[table] += rows.length;
		}
	}
	await target.all(
		'UPDATE @meta SET head_seq = ?, head_mac = ?, anchor_seq = ?, anchor_mac = ?, anchor_seal = ?',
		[meta.head_seq, meta.head_mac, meta.anchor_seq, meta.anchor_mac, meta.anchor_seal],
	);
	return moved;
}

function* batches(source: Connection, table: Table): Generator<object[]> {
	let rows: object[] = [];
	let characters = 0;
	for (const row of source.statement(`SELECT * FROM ${table}`).iterate()) {
		rows.push(row);
		characters += String(row.body ?? row.entry ?? '').length;
		if (rows.length < BATCH_ROWS && characters < BATCH_CHARACTERS) continue;
		yield rows;
		rows = [];
		characters = 0;
	}
	if (rows.length > 0) yield rows;
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StoreError } from '../core';
import { setColumns, type Meta } from './meta';
import { CredentialSecrets } from './postgres/credentialSecrets';
import { lockWholeStore } from './postgres/locks';
import { sight } from './sight';
import { Database, type DatabaseTransaction } from './postgres/database';
import { migrate } from './postgres/migrate';
import { secretOf, type PostgresSettings } from './postgres/settings';
import { insertRows, TABLES, type Table } from './postgres/statement';
import type { Connection } from './sqlite/connection';
import { DATABASE_FILE, openFolder, witnessOf } from './sqlite/openFolder';
import { storeFailure } from './storeFailure';
import { inDoubt } from './inDoubt';
import { doubtAbout, Witness } from './witness';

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
	const { connection: source, secrets } = await openFolder(folder);
	try {
		if (!secrets.fitting(await sight(source)).equals(secretOf(settings))) {
			throw new StoreError(
				`The PostgreSQL store needs the embedded store's secret, which is in ${join(folder, 'secret')}.`,
			);
		}
		const place = `${settings.host.trim()}:${settings.port}, database ${settings.database.trim()}, schema ${target.schema}`;
		await source.exec('BEGIN IMMEDIATE');
		const { mark } = new Witness(witnessOf(folder));
		const { witnessed, ...meta } = await sight(source, mark?.seq);
		if (meta.moved_to !== null && meta.moved_to !== place) {
			throw new StoreError(`The embedded store was moved already, to ${meta.moved_to}.`);
		}
		const doubt = doubtAbout({ ...meta, witnessed }, mark);
		if (doubt !== undefined) throw inDoubt('embedded', doubt);
		await migrate(target, new CredentialSecrets(settings));
		const { transaction } = await target.begin(lockWholeStore(target.schema));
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
	const anyRow = [...TABLES, 'pending']
		.map((table) => `(SELECT FROM @${table} LIMIT 1)`)
		.join(' UNION ALL ');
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
	await target.all(...setColumns({ ...meta, moved_to: null }));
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

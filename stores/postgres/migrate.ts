import { StoreError } from '../../core';
import { CHAIN_START, keyCheck } from '../../core/operations';
import { FORMAT, requireMeta, type Meta } from '../meta';
import type { CredentialSecrets } from './credentialSecrets';
import type { Database, DatabaseTransaction } from './database';
import { MIGRATIONS } from './migrations';

/** Brings the schema to the current format. Workers that start together take turns. */
export async function migrate(database: Database, secrets: CredentialSecrets): Promise<void> {
	const { transaction } = await database.begin();
	try {
		await transaction.all("SELECT pg_advisory_xact_lock(hashtext('tool-guard'), hashtext(?))", [
			database.schema,
		]);
		const meta = await prepareSchema(transaction, database.schema);
		const check = keyCheck(meta ? secrets.fitting(meta) : secrets.first);
		for (const step of MIGRATIONS.slice(meta?.format ?? 0)) await transaction.all(step);
		if (!meta) {
			await transaction.all(
				'INSERT INTO @meta (format, key_check, id, head_mac) VALUES (?, ?, ?, ?)',
				[FORMAT, check, check, CHAIN_START.mac],
			);
		} else if (meta.format < FORMAT) {
			await transaction.all('UPDATE @meta SET format = ?', [FORMAT]);
		}
		await transaction.commit();
	} finally {
		await transaction.rollBack();
	}
}

/** Creates the schema if there is none, and gives its `meta` if it holds a store. */
async function prepareSchema(
	transaction: DatabaseTransaction,
	schema: string,
): Promise<Meta | undefined> {
	const [found] = await transaction.all<{ encoding: string; schemas: number; tables: number }>(
		`SELECT current_setting('server_encoding') AS encoding,
			(SELECT count(*) FROM pg_namespace WHERE nspname = ?) AS schemas,
			(SELECT count(*) FROM pg_tables WHERE schemaname = ? AND tablename = 'meta') AS tables`,
		[schema, schema],
	);
	if (found.encoding !== 'UTF8' && found.encoding !== 'SQL_ASCII') {
		throw new StoreError(
			`The PostgreSQL database's encoding is ${found.encoding}, which cannot hold every text. Use a UTF8 database.`,
		);
	}
	// IF NOT EXISTS would need the right to create schemas even when this one exists.
	if (found.schemas === 0) await transaction.all('CREATE SCHEMA @');
	if (found.tables === 0) return undefined;
	return requireMeta((await transaction.all<Meta>('SELECT * FROM @meta'))[0]);
}

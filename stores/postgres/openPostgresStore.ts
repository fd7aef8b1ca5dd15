import type { Store } from '../../core';
import type { StoreOptions } from '../driver';
import { SqlStore } from '../sqlStore';
import { Database } from './database';
import { migrate } from './migrate';
import { postgresDriver } from './postgresDriver';
import { secretOf, type PostgresSettings } from './settings';

export type { PostgresSettings };

/** Opens the store in the schema, and creates it if there is none. */
export async function openPostgresStore(
	settings: PostgresSettings,
	options?: StoreOptions,
): Promise<Store> {
	const secret = secretOf(settings);
	const database = new Database(settings);
	try {
		await migrate(database, secret);
	} catch (error) {
		await database.close();
		throw error;
	}
	return new SqlStore(postgresDriver(database, options?.clock), secret);
}

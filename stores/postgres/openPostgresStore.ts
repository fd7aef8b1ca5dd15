import type { Store } from '../../core';
import type { StoreOptions } from '../driver';
import { SqlStore } from '../sqlStore';
import { CredentialSecrets } from './credentialSecrets';
import { Database } from './database';
import { migrate } from './migrate';
import { postgresDriver } from './postgresDriver';
import type { PostgresSettings } from './settings';

export type { PostgresSettings };

/** Opens the store in the schema, and creates it if there is none. */
export async function openPostgresStore(
	settings: PostgresSettings,
	options?: StoreOptions,
): Promise<Store> {
	const secrets = new CredentialSecrets(settings);
	const database = new Database(settings);
	try {
		await migrate(database, secrets);
	} catch (error) {
		await database.close();
		throw error;
	}
	return await SqlStore.open(
		postgresDriver(database, options?.clock),
		secrets,
		options?.witnessFile,
	);
}

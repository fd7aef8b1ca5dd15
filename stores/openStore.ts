import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StoreError, type Store } from '../core';
import { upgradeRecords } from '../core/operations';
import type { StoreOptions } from './driver';
import { Database } from './postgres/database';
import { openPostgresStore } from './postgres/openPostgresStore';
import type { PostgresSettings } from './postgres/settings';
import { openEmbeddedStore } from './sqlite/openEmbeddedStore';
import { DATABASE_FILE } from './sqlite/openFolder';

/** An embedded store's folder, or a PostgreSQL store's settings. */
export type Place = string | PostgresSettings;

export async function openStore(place: Place, options?: StoreOptions): Promise<Store> {
	const store =
		typeof place === 'string'
			? await openEmbeddedStore(place, options)
			: await openPostgresStore(place, options);
	await upgradeRecords(store).catch(async (error: unknown) => {
		await store.close();
		throw error;
	});
	return store;
}

async function hasTables(settings: PostgresSettings): Promise<boolean> {
	const database = new Database(settings);
	const sql = "SELECT FROM pg_tables WHERE schemaname = ? AND tablename = 'meta'";
	return (await database.all(sql, [database.schema]).finally(() => database.close())).length > 0;
}

/** Opening a store makes one where there is none, and a new, empty log would verify. */
export async function openExistingStore(place: Place): Promise<Store> {
	const isEmbedded = typeof place === 'string';
	if (isEmbedded ? existsSync(join(place, DATABASE_FILE)) : await hasTables(place))
		return await openStore(place);
	throw new StoreError(
		isEmbedded
			? `There is no embedded store in ${place}.`
			: `There is no store in the schema "${place.schema}".`,
	);
}

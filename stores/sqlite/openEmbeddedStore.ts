import { join } from 'node:path';
import type { Store } from '../../core';
import type { StoreOptions } from '../driver';
import { SqlStore } from '../sqlStore';
import { DATABASE_FILE, openFolder, witnessOf } from './openFolder';
import { sqliteDriver } from './sqliteDriver';

/** Opens the store in `folder`, and creates it if there is none. */
export async function openEmbeddedStore(folder: string, options?: StoreOptions): Promise<Store> {
	const { connection, secrets } = await openFolder(folder);
	const driver = sqliteDriver(connection, options?.clock, join(folder, DATABASE_FILE));
	return await SqlStore.open(driver, secrets, options?.witnessFile ?? witnessOf(folder));
}

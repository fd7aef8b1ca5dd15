import type { Store } from '../../core';
import type { StoreOptions } from '../driver';
import { SqlStore } from '../sqlStore';
import { openFolder } from './openFolder';
import { sqliteDriver } from './sqliteDriver';

/** Opens the store in `folder`, and creates it if there is none. */
export async function openEmbeddedStore(folder: string, options?: StoreOptions): Promise<Store> {
	const { connection, secret } = await openFolder(folder);
	return new SqlStore(sqliteDriver(connection, options?.clock), secret);
}

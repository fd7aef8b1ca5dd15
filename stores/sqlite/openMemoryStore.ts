import { randomBytes } from 'node:crypto';
import type { Store } from '../../core/store';
import type { StoreOptions } from '../driver';
import { SqlStore } from '../sqlStore';
import { Connection } from './connection';
import { migrate } from './migrate';
import { sqliteDriver } from './sqliteDriver';

/** A store that is gone once it is closed. */
export async function openMemoryStore(options?: StoreOptions): Promise<Store> {
	const connection = await Connection.open(':memory:');
	const secret = await migrate(connection, () => randomBytes(32));
	return new SqlStore(sqliteDriver(connection, options?.clock), secret);
}

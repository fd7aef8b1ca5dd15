import { randomBytes } from 'node:crypto';
import type { Store } from '../../core/model/store';
import type { StoreOptions } from '../../stores/driver';
import { SqlStore } from '../../stores/sqlStore';
import { Connection } from '../../stores/sqlite/connection';
import { migrate } from '../../stores/sqlite/migrate';
import { sqliteDriver } from '../../stores/sqlite/sqliteDriver';

/** A store that is gone once it is closed. */
export async function openMemoryStore(options?: StoreOptions): Promise<Store> {
	const connection = await Connection.open(':memory:');
	const secret = await migrate(connection, () => randomBytes(32));
	return new SqlStore(sqliteDriver(connection, options?.clock), secret);
}

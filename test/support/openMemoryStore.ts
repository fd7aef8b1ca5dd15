import { randomBytes } from 'node:crypto';
import type { Store } from '../../core/model/store';
import type { StoreOptions } from '../../stores/driver';
import { secretFits } from '../../stores/meta';
import { SqlStore } from '../../stores/sqlStore';
import { Connection } from '../../stores/sqlite/connection';
import { migrate } from '../../stores/sqlite/migrate';
import { sqliteDriver } from '../../stores/sqlite/sqliteDriver';

/** A store that is gone once it is closed. */
export async function openMemoryStore(options?: StoreOptions): Promise<Store> {
	const connection = await Connection.open(':memory:');
	const secrets = [randomBytes(32)];
	await migrate(connection, () => ({ secret: secrets[0] }));
	return await SqlStore.open(sqliteDriver(connection, options?.clock), {
		fitting: (meta) => secrets.find((secret) => secretFits(meta, secret))!,
		next: () => secrets[secrets.push(randomBytes(32)) - 1],
	});
}

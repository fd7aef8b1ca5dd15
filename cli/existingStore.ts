import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StoreError } from '../core/base/errors';
import type { Store } from '../core/model/store';
import { Database } from '../stores/postgres/database';
import { openPostgresStore, type PostgresSettings } from '../stores/postgres/openPostgresStore';
import { openEmbeddedStore } from '../stores/sqlite/openEmbeddedStore';
import { DATABASE_FILE } from '../stores/sqlite/openFolder';

// Opening a store makes one where there is none, and a new, empty log would verify.

export async function existingEmbeddedStore(folder: string): Promise<Store> {
	if (existsSync(join(folder, DATABASE_FILE))) return await openEmbeddedStore(folder);
	throw new StoreError(`There is no embedded store in ${folder}.`);
}

export async function existingPostgresStore(settings: PostgresSettings): Promise<Store> {
	const database = new Database(settings);
	const tables = await database
		.all("SELECT FROM pg_tables WHERE schemaname = ? AND tablename = 'meta'", [database.schema])
		.finally(() => database.close());
	if (tables.length > 0) return await openPostgresStore(settings);
	throw new StoreError(`There is no store in the schema "${database.schema}".`);
}

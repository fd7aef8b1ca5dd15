import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Store } from '../core/model/store';
import { startPostgres } from '../harness/services/postgres';
import { openPostgresStore } from '../stores/postgres/openPostgresStore';
import { openEmbeddedStore } from '../stores/sqlite/openEmbeddedStore';

export const STORE_KINDS = ['embedded', 'postgres'] as const;

/** A new store on disk, as durable as a user's. */
export async function newStore(kind: Store['kind']): Promise<{ store: Store } & AsyncDisposable> {
	if (kind === 'postgres') {
		const server = await startPostgres();
		const secret = 'a sample secret of more than 32 characters';
		const settings = { ...server, schema: 'bench', maxConnections: 10, secret };
		const store = await openPostgresStore({ ...settings, tls: 'disable' });
		return { store, [Symbol.asyncDispose]: () => store.close().then(server.stop) };
	}
	const folder = await mkdtemp(join(tmpdir(), 'tool-guard-bench-'));
	const store = await openEmbeddedStore(folder);
	const remove = (): Promise<void> => rm(folder, { recursive: true });
	return { store, [Symbol.asyncDispose]: () => store.close().then(remove) };
}

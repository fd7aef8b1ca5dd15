import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ConfigurationError } from '../../core/base/errors';
import { fingerprint } from '../../core/base/json';
import type { Store } from '../../core/model/store';
import { openPostgresStore, type PostgresSettings } from '../../stores/postgres/openPostgresStore';
import { openEmbeddedStore } from '../../stores/sqlite/openEmbeddedStore';
import { checkChosen, type CredentialData } from './credential';
import { isQueueMode } from './internals/isQueueMode';
import { refuseFleetingFolder } from './refuseFleetingFolder';

/** One of each for the life of the process, so that concurrent executions share their commits. */
const stores = new Map<string, Promise<Store>>();

async function shared(id: string, open: () => Promise<Store>): Promise<Store> {
	if (!stores.has(id)) {
		const opening = open();
		stores.set(id, opening);
		opening.catch(() => stores.delete(id));
	}
	return await stores.get(id)!;
}

export function postgresSettings(data: CredentialData): PostgresSettings {
	const { port, password, tls, maxConnections, secret, caCertificate } = data;
	const [host, database, user, schema] = [data.host, data.database, data.user, data.schema].map(
		(text) => text.trim(),
	);
	return {
		host,
		port: Number(port),
		database,
		user,
		password,
		schema,
		tls,
		caCertificate,
		maxConnections,
		secret,
	};
}

export async function openStore(context: object, data?: CredentialData): Promise<Store> {
	if (data) checkChosen('Store', data.store, ['embedded', 'postgres']);
	if (data?.store === 'postgres') {
		const settings = postgresSettings(data);
		return await shared(fingerprint(settings), () => openPostgresStore(settings));
	}
	if (isQueueMode(context)) {
		throw new ConfigurationError(
			'The embedded store cannot be used in queue mode',
			`Workers would not see each other's keys. Create a Tool Guard credential whose Store is PostgreSQL. On every Tool Guard node, set Store to "From Credential" and pick it.`,
		);
	}
	const folder = join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'tool-guard');
	return await shared(folder, async () => {
		await refuseFleetingFolder(dirname(folder));
		return await openEmbeddedStore(folder);
	});
}

import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ConfigurationError, fingerprint, type Store } from '../../core';
import { openStore, type Place } from '../../stores/openStore';
import type { PostgresSettings } from '../../stores/postgres/openPostgresStore';
import { isQueueMode } from '../internals';
import { checkChosen, type CredentialData } from './credential';
import { refuseFleetingFolder } from './refuseFleetingFolder';

/** One of each for the life of the process, so that concurrent executions share their commits. */
const stores = new Map<string, Promise<Store>>();

function inN8nFolder(...names: string[]): string {
	return join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', ...names);
}

function postgresSettings(data: CredentialData): PostgresSettings {
	const { port, password, tls, maxConnections, secret, newSecret, caCertificate } = data;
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
		newSecret,
	};
}

export function placeOf(context: object, data?: CredentialData): Place {
	if (data) checkChosen('Store', data.store, ['embedded', 'postgres']);
	if (data?.store === 'postgres') return postgresSettings(data);
	if (isQueueMode(context)) {
		throw new ConfigurationError(
			'The embedded store cannot be used in queue mode',
			`Workers would not see each other's keys. Create a Tool Guard credential whose Store is PostgreSQL. On every Tool Guard node, set Store to "From Credential" and pick it.`,
		);
	}
	return inN8nFolder('tool-guard');
}

export async function openDurable(place: Place): Promise<Store> {
	if (typeof place === 'string') {
		await refuseFleetingFolder(dirname(place));
		return await openStore(place);
	}
	// Whoever types another place or another secret means another store.
	const { host, port, database, schema, secret } = place;
	const name = fingerprint([host, port, database, schema, secret.trim()]);
	return await openStore(place, { witnessFile: inN8nFolder('tool-guard-postgres.seen', name) });
}

export async function sharedStore(place: Place): Promise<Store> {
	const id = fingerprint(place);
	if (!stores.has(id))
		stores
			.set(id, openDurable(place))
			.get(id)!
			.catch(() => stores.delete(id));
	return await stores.get(id)!;
}

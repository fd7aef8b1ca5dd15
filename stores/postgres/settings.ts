import type { PoolConfig } from 'pg';
import { StoreError } from '../../core';
import { MIN_SECRET_LENGTH } from '../meta';

export interface PostgresSettings {
	host: string;
	port: number;
	database: string;
	user: string;
	password: string;
	schema: string;
	/** `require` encrypts; `verify` also checks the server's certificate and name. */
	tls: 'disable' | 'require' | 'verify';
	/** PEM. Without it, `verify` trusts the authorities that Node.js does. */
	caCertificate?: string;
	maxConnections: number;
	secret: string;
	/** What the secret is to be changed to, or has been. */
	newSecret?: string;
}

/** In milliseconds. A frozen worker is cut off before those that wait for its lock give up. */
export const TIMEOUTS = {
	connect: 10_000,
	idleInTransaction: 10_000,
	lock: 20_000,
	statement: 30_000,
	/** Kept by the client, for a server that has stopped answering. */
	answer: 35_000,
	transaction: 90_000,
};

const MAX_NAME_BYTES = 63;
/** The ids of bigint, integer and double precision. */
const NUMBER_TYPES = new Set([20, 23, 701]);

export function secretOf(settings: Pick<PostgresSettings, 'secret'>): Buffer {
	const text = settings.secret.trim();
	if (text.length < MIN_SECRET_LENGTH) {
		throw new StoreError(
			`The store's secret needs at least ${MIN_SECRET_LENGTH} characters. \`openssl rand -hex 32\` makes one.`,
		);
	}
	return Buffer.from(text);
}

export function schemaOf(settings: Pick<PostgresSettings, 'schema'>): string {
	const schema = required('schema', settings.schema);
	// PostgreSQL would cut a longer name short, so that two names could mean one store.
	if (Buffer.byteLength(schema) > MAX_NAME_BYTES) {
		throw new StoreError(`The PostgreSQL schema's name is longer than ${MAX_NAME_BYTES} bytes.`);
	}
	return schema;
}

/** Gives `pg` every value, as it would take a missing one from the environment. */
export function poolConfig(settings: Omit<PostgresSettings, 'secret'>): PoolConfig {
	const host = hostOf(settings.host);
	return {
		host,
		port: wholeNumber('port', settings.port),
		database: required('database', settings.database),
		user: required('user', settings.user),
		password: () => settings.password,
		// Without `host`, a certificate for an IP address is checked against "localhost".
		ssl: settings.tls !== 'disable' && {
			host,
			rejectUnauthorized: settings.tls !== 'require',
			ca: settings.caCertificate?.trim() || undefined,
		},
		max: wholeNumber('number of connections', settings.maxConnections),
		application_name: 'n8n-nodes-tool-guard',
		allowExitOnIdle: true,
		keepAlive: true,
		connectionTimeoutMillis: TIMEOUTS.connect,
		query_timeout: TIMEOUTS.answer,
		// Other code in the process may have changed the parsers that `pg` shares.
		types: { getTypeParser: (id: number) => (NUMBER_TYPES.has(id) ? Number : String) },
	};
}

function hostOf(typed: string): string {
	const host = required('host', typed);
	// Not quoted, as a connection string holds the password.
	if (!host.startsWith('/') && /[/@=\s]|^[^:]*:\d+$/.test(host)) {
		throw new StoreError(
			'The PostgreSQL host must be a name or an address alone. Give the port, user and database in their own fields.',
		);
	}
	return host;
}

function required(name: string, value: string): string {
	const text = value.trim();
	if (!text) throw new StoreError(`The PostgreSQL ${name} is empty.`);
	return text;
}

function wholeNumber(name: string, value: number): number {
	if (Number.isInteger(value) && value >= 1) return value;
	throw new StoreError(`The PostgreSQL ${name} must be a whole number, 1 or more.`);
}

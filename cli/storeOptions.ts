import { ConfigurationError } from '../core';
import type { PostgresSettings } from '../stores/postgres/settings';
import type { Invocation, Option } from './command';
import { readText } from './files';

const TLS_MODES = ['verify', 'require', 'disable'] as const;
const URL_HELP = 'Write it as postgres://USER@HOST:PORT/DATABASE.';

export const STORE_OPTIONS: Record<string, Option> = {
	embedded: { value: 'FOLDER', help: 'An embedded store, such as ~/.n8n/tool-guard' },
	postgres: {
		value: 'URL',
		help: 'postgres://USER@HOST:PORT/DATABASE; the password is PGPASSWORD',
	},
	schema: { value: 'NAME', help: 'The PostgreSQL schema (default: tool_guard)' },
	tls: { value: 'MODE', help: 'verify (the default), require or disable' },
	'ca-file': { value: 'FILE', help: "The authority that signed the server's certificate, in PEM" },
};

type Place = Pick<PostgresSettings, 'host' | 'port' | 'database' | 'user'>;

/** No message quotes the URL, as it may hold a password. */
function placeOf(text: string): Place {
	let url: URL;
	let names: string[];
	try {
		url = new URL(text);
		names = [url.hostname, url.pathname.slice(1), url.username].map(decodeURIComponent);
	} catch {
		throw new ConfigurationError('--postgres is not a URL', URL_HELP);
	}
	if (url.password) {
		throw new ConfigurationError(
			'A password on the command line can be read by other users of this machine',
			'Take it out of the URL, and set PGPASSWORD.',
		);
	}
	if (url.search) {
		throw new ConfigurationError('The URL takes no settings after "?"', 'Use --tls and --schema.');
	}
	if (!/^postgres(ql)?:$/.test(url.protocol) || names.includes('')) {
		throw new ConfigurationError('--postgres is not a whole PostgreSQL URL', URL_HELP);
	}
	const [host, database, user] = names;
	return { host: host.replace(/^\[|\]$/g, ''), port: Number(url.port || 5432), database, user };
}

export async function postgresSettings(
	{ options, terminal }: Invocation,
	secret: string,
): Promise<PostgresSettings> {
	const tls = TLS_MODES.find((mode) => mode === (options.tls ?? 'verify').toLowerCase());
	if (!tls) throw new ConfigurationError('--tls must be verify, require or disable.');
	const caFile = options['ca-file'];
	return {
		...placeOf(options.postgres ?? ''),
		password: terminal.env.PGPASSWORD ?? '',
		schema: options.schema ?? 'tool_guard',
		tls,
		caCertificate: caFile && (await readText(caFile, terminal)),
		maxConnections: 2,
		secret,
	};
}

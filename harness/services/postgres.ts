import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chown, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from './findProgram';
import { freePort } from './freePort';
import { startServer, type Server } from './startServer';

const NOBODY = 65534;

export interface Postgres {
	host: string;
	port: number;
	database: string;
	user: string;
	password: string;
	/** Stops the server as a crash would, runs `whileDown`, and starts it on the same port and data. */
	restart(whileDown?: () => Promise<unknown>): Promise<void>;
	/** Also removes its data. */
	stop(): Promise<void>;
}

export interface PostgresOptions {
	/** PEM. With these the server offers TLS. */
	tls?: { certificate: string; key: string };
}

/** A throwaway PostgreSQL on loopback, with its usual durability. */
export async function startPostgres({ tls }: PostgresOptions = {}): Promise<Postgres> {
	const folder = await mkdtemp(join(tmpdir(), 'tool-guard-postgres-'));
	const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
	// PostgreSQL refuses to run as root.
	const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
	const options = { ...account, cwd: folder, env: { LC_ALL: 'C', TZ: 'UTC' } };
	const privateFile = async (name: string, text: string): Promise<string> => {
		const path = join(folder, name);
		await writeFile(path, text, { mode: 0o600 });
		if (account) await chown(path, account.uid, account.gid);
		return path;
	};

	try {
		// Root's cache is closed to that account, and conda-forge's build cannot be copied elsewhere.
		const program = await findProgram('postgres', account && join(folder, 'programs'));
		const bin = dirname(await realpath(program));
		if (account) await chown(folder, account.uid, account.gid);
		const data = join(folder, 'data');
		const [host, user, password] = ['127.0.0.1', 'postgres', randomBytes(16).toString('hex')];
		await promisify(execFile)(
			join(bin, 'initdb'),
			[
				...['-D', data, '-U', user, '-E', 'UTF8', '-A', 'scram-sha-256', '--no-sync'],
				...['--pwfile', await privateFile('password', password)],
			],
			options,
		);

		const port = await freePort();
		const settings = [`listen_addresses=${host}`, `port=${port}`, 'unix_socket_directories='];
		if (tls) {
			settings.push(
				'ssl=on',
				`ssl_cert_file=${await privateFile('server.crt', tls.certificate)}`,
				`ssl_key_file=${await privateFile('server.key', tls.key)}`,
			);
		}
		const start = (): Promise<Server> =>
			startServer(join(bin, 'postgres'), ['-D', data, ...settings.flatMap((it) => ['-c', it])], {
				...options,
				ready: /ready to accept connections/,
				stopSignal: 'SIGQUIT',
			});
		let server = await start();
		return {
			host,
			port,
			database: 'postgres',
			user,
			password,
			async restart(whileDown): Promise<void> {
				await server.stop();
				try {
					await whileDown?.();
				} finally {
					server = await start();
				}
			},
			stop: () => server.stop().then(remove),
		};
	} catch (error) {
		await remove();
		throw error;
	}
}

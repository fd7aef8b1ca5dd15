import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { freePort } from '../services/freePort';
import {
	localEnvironment,
	queueEnvironment,
	workerEnvironment,
	type QueueSettings,
} from './environment';
import { installN8n } from './installN8n';
import { installPackage } from './installPackage';
import { N8nClient, type Connection } from './n8nClient';
import { launchN8n, type N8nProcess } from './n8nProcess';
import { owner } from './owner';

export interface N8nOptions {
	env?: NodeJS.ProcessEnv;
	/** What `installCommit` gave. By default, the checkout. */
	nodes?: string;
	/** A free one by default. */
	port?: number;
	/** Queue mode. Nothing runs until `startWorker()`. */
	queue?: QueueSettings;
}

export interface N8n extends N8nClient {
	/** Stops the main process if it is running, and starts it on the same port and data. */
	restart(env?: NodeJS.ProcessEnv): Promise<void>;
	/** Crashes the main process. `restart()` brings it back. */
	kill(): Promise<void>;
	startWorker(options?: { concurrency?: number; env?: NodeJS.ProcessEnv }): Promise<N8nProcess>;
	/** Ends every process and deletes the user folder. */
	stop(): Promise<void>;
}

/** A real n8n on loopback, with this package installed and its owner signed in. */
export async function startN8n(options: N8nOptions = {}): Promise<N8n> {
	const host = await installN8n();
	const nodes = options.nodes ?? (await installPackage());
	const folder = await mkdtemp(join(tmpdir(), 'tool-guard-n8n-'));
	await mkdir(join(folder, '.n8n'));
	await symlink(nodes, join(folder, '.n8n', 'nodes'));

	const database = join(folder, '.n8n', 'database.sqlite');
	const migrated = join(host, 'migrated.sqlite');
	const startsMigrated = !options.queue && existsSync(migrated);
	if (startsMigrated) await copyFile(migrated, database);

	const port = options.port ?? (await freePort());
	const url = `http://127.0.0.1:${port}`;
	const logFile = join(folder, 'n8n.log');
	const launch = async (
		args: string[],
		readyPort: number,
		extra?: NodeJS.ProcessEnv,
	): Promise<N8nProcess> => {
		const env = {
			...localEnvironment(folder, port),
			...(options.queue && queueEnvironment(options.queue)),
			N8N_RUNNERS_BROKER_PORT: String(await freePort()),
			...options.env,
			...extra,
		};
		return launchN8n({ host, args, env, logFile, port: readyPort });
	};

	let main = await launch(['start'], port);
	const workers: N8nProcess[] = [];
	async function stop(): Promise<void> {
		await Promise.all([main, ...workers].map((running) => running.kill()));
		await rm(folder, { recursive: true, force: true, maxRetries: 5 });
	}

	let connection: Connection;
	try {
		connection = { url, folder, logFile, cookie: await signIn(url, startsMigrated) };
		await writeFile(join(folder, 'connection.json'), JSON.stringify(connection));
		if (!options.queue && !startsMigrated) await snapshot(database, migrated);
	} catch (error) {
		await stop();
		throw error;
	}

	return Object.assign(new N8nClient(connection), {
		stop,
		kill: () => main.kill(),
		async restart(env?: NodeJS.ProcessEnv): Promise<void> {
			await main.stop();
			main = await launch(['start'], port, env);
		},
		async startWorker({ concurrency = 10, env = {} } = {}): Promise<N8nProcess> {
			const health = await freePort();
			const args = ['worker', `--concurrency=${concurrency}`];
			const worker = await launch(args, health, { ...workerEnvironment(health), ...env });
			workers.push(worker);
			return worker;
		},
	});
}

export async function signIn(url: string, hasOwner: boolean): Promise<string> {
	const login = { emailOrLdapLoginId: owner.email, password: owner.password };
	const response = await fetch(`${url}/rest/${hasOwner ? 'login' : 'owner/setup'}`, {
		method: 'POST',
		headers: { 'content-type': 'application/json' },
		body: JSON.stringify(hasOwner ? login : owner),
	});
	const cookie = response.headers.getSetCookie().find((value) => value.startsWith('n8n-auth='));
	if (!cookie)
		throw new Error(`n8n refused the owner: ${response.status} ${await response.text()}`);
	return cookie.split(';')[0];
}

/** Keeps the freshly migrated database, so that later starts skip the migrations. */
async function snapshot(database: string, target: string): Promise<void> {
	const draft = `${target}.partial-${crypto.randomUUID()}`;
	const source = new DatabaseSync(database, { readOnly: true, timeout: 30_000 });
	source.prepare('VACUUM INTO ?').run(draft);
	source.close();
	await rename(draft, target);
}

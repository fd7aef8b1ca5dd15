import { randomBytes } from 'node:crypto';
import { rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Store } from '../../core/model/store';
import { installCommit, installPackage } from '../../harness/n8n/installPackage';
import { startN8n, type N8n, type N8nOptions } from '../../harness/n8n/startN8n';
import { startPostgres, type Postgres } from '../../harness/services/postgres';
import { startRedis } from '../../harness/services/redis';
import { openPostgresStore } from '../../stores/postgres/openPostgresStore';
import { openEmbeddedStore } from '../../stores/sqlite/openEmbeddedStore';
import { PROCESS_VARIABLE } from './workflows';

export type Mode = 'queue' | 'single';

/** An n8n installation that can be broken. */
export interface Site {
	n8n: N8n;
	/** The store's fields of the Tool Guard credential. */
	store: object;
	/** The store's own server. n8n has another, so that a restart tests the guard and not n8n. */
	database?: Postgres;
	/** The names of the processes that run workflows. */
	processes: string[];
	kill(name: string): Promise<void>;
	revive(name: string): Promise<void>;
	openStore(): Promise<Store>;
	/** Set while an earlier release is installed. It kills every process, and starts them on the checkout. */
	upgrade?(): Promise<void>;
}

/** Takes what must be stopped at the end, however the start goes. */
export type Defer = (stop: () => Promise<unknown>) => void;

const named = (name: string): NodeJS.ProcessEnv => ({
	[PROCESS_VARIABLE]: name,
	N8N_BLOCK_ENV_ACCESS_IN_NODE: 'false',
	// The processes share a folder, and n8n takes what is unfinished in its log for its own crash.
	N8N_EVENTBUS_LOGWRITER_LOGBASENAME: name,
});

/** By default n8n takes up to a minute and a half to miss a dead worker. */
const QUICK_STALLS = {
	QUEUE_WORKER_LOCK_DURATION: '10000',
	QUEUE_WORKER_LOCK_RENEW_TIME: '2000',
	QUEUE_WORKER_STALLED_INTERVAL: '2000',
};

type Start = Pick<N8nOptions, 'env' | 'nodes'>;

async function startQueue({ env, nodes }: Start, defer: Defer): Promise<Site> {
	const started = async <Service extends { stop(): Promise<void> }>(starting: Promise<Service>) => {
		const service = await starting;
		defer(service.stop);
		return service;
	};
	const redis = await started(startRedis());
	const [postgres, database] = [await started(startPostgres()), await started(startPostgres())];
	const n8n = await started(
		startN8n({ queue: { postgres, redis }, nodes, env: { ...env, ...QUICK_STALLS } }),
	);
	const processes = ['worker-1', 'worker-2'];
	const workers = new Map<string, { kill(): Promise<void> }>();
	const revive = async (name: string): Promise<void> => {
		// A worker needs no such setting, and the embedded store must refuse it all the same.
		const own = { ...named(name), EXECUTIONS_MODE: undefined };
		workers.set(name, await n8n.startWorker({ env: own }));
	};
	await Promise.all(processes.map(revive));

	const settings = {
		...database,
		schema: 'tool_guard',
		tls: 'disable',
		maxConnections: 5,
		secret: randomBytes(32).toString('hex'),
	} as const;
	return {
		n8n,
		store: { store: 'postgres', ...settings },
		database,
		processes,
		kill: (name) => workers.get(name)!.kill(),
		revive,
		openStore: () => openPostgresStore(settings),
	};
}

async function startSingle({ env, nodes }: Start, defer: Defer): Promise<Site> {
	const n8n = await startN8n({ nodes, env: { ...env, ...named('main') } });
	defer(n8n.stop);
	return {
		n8n,
		store: { store: 'embedded' },
		processes: ['main'],
		kill: () => n8n.kill(),
		revive: () => n8n.restart(),
		openStore: () => openEmbeddedStore(join(n8n.folder, '.n8n', 'tool-guard')),
	};
}

async function upgrade(site: Site, nodes: string): Promise<void> {
	const { n8n, processes } = site;
	const workers = processes.filter((name) => name !== 'main');
	await Promise.all([n8n.kill(), ...workers.map(site.kill)]);
	const link = join(n8n.folder, '.n8n', 'nodes');
	await rm(link);
	await symlink(nodes, link);
	await n8n.restart();
	await Promise.all(workers.map(site.revive));
	delete site.upgrade;
}

/** From now on, claims at this site are not atomic. See withoutAtomicity.cjs. */
export function breakAtomicity({ n8n }: Site): Promise<void> {
	return writeFile(join(n8n.folder, 'without-atomicity'), '');
}

export interface SiteSettings {
	/** The commit to begin with, if not the checkout. */
	from?: string;
	/** Loads the patch that `breakAtomicity` turns on. */
	breakable?: boolean;
}

export async function startSite(
	mode: Mode,
	{ from, breakable }: SiteSettings,
	defer: Defer,
): Promise<Site> {
	const preload = JSON.stringify(join(__dirname, 'withoutAtomicity.cjs'));
	const env = breakable ? { NODE_OPTIONS: `--require ${preload}` } : {};
	const current = await installPackage();
	const start = { env, nodes: from ? await installCommit(from) : current };
	const site = await (mode === 'queue' ? startQueue : startSingle)(start, defer);
	if (from) site.upgrade = () => upgrade(site, current);
	return site;
}

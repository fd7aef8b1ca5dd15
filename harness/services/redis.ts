import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from './findProgram';
import { freePort } from './freePort';
import { startServer } from './startServer';

export interface Redis {
	host: string;
	port: number;
	stop(): Promise<void>;
}

/** A throwaway Redis on loopback, which keeps nothing on disk. */
export async function startRedis(): Promise<Redis> {
	const program = await findProgram('redis-server');
	const folder = await mkdtemp(join(tmpdir(), 'tool-guard-redis-'));
	const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
	const host = '127.0.0.1';
	const port = await freePort();
	try {
		const server = await startServer(program, ['--bind', host, '--port', `${port}`, '--save', ''], {
			cwd: folder,
			ready: /Ready to accept connections/i,
			stopSignal: 'SIGTERM',
		});
		return { host, port, stop: () => server.stop().then(remove) };
	} catch (error) {
		await remove();
		throw error;
	}
}

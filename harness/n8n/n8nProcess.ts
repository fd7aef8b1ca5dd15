import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../waitFor';

export interface N8nProcess {
	/** SIGTERM, as a service manager stops it. */
	stop(): Promise<void>;
	/** SIGKILL, as in a crash. */
	kill(): Promise<void>;
}

interface Launch {
	host: string;
	args: string[];
	env: NodeJS.ProcessEnv;
	logFile: string;
	/** The port that answers /healthz/readiness. */
	port: number;
}

// Descriptor 3 closes when we end, however we end. The watcher then kills n8n's own process group.
const diesWithUs = '(read -r _ <&3; kill -9 0) & exec "$@" 3<&-';

export async function launchN8n({ host, args, env, logFile, port }: Launch): Promise<N8nProcess> {
	const log = openSync(logFile, 'a');
	const n8n = join(host, 'node_modules', 'n8n', 'bin', 'n8n');
	const node = [process.execPath, '--require', join(__dirname, 'keepConnections.cjs')];
	const child = spawn('sh', ['-c', diesWithUs, 'sh', ...node, n8n, ...args], {
		cwd: env.N8N_USER_FOLDER,
		env,
		detached: true,
		stdio: ['ignore', log, log, 'pipe'],
	});
	closeSync(log);
	const closed = new Promise((resolve) => child.once('close', resolve));
	child.once('exit', () => child.stdio[3]?.destroy());

	async function end(signal: NodeJS.Signals): Promise<void> {
		child.kill(signal);
		await closed;
	}

	async function isReady(): Promise<boolean> {
		if (child.exitCode !== null || child.signalCode) throw new Error('n8n ended while starting');
		return fetch(`http://127.0.0.1:${port}/healthz/readiness`).then(
			(response) => response.ok,
			() => false,
		);
	}

	try {
		await waitFor('n8n to start', isReady, 280_000);
	} catch (error) {
		await end('SIGKILL');
		const tail = readFileSync(logFile, 'utf8').slice(-3000);
		throw new Error(`${(error as Error).message}. The end of ${logFile}:\n${tail}`);
	}
	return { stop: () => end('SIGTERM'), kill: () => end('SIGKILL') };
}

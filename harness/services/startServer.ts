import { spawn, type SpawnOptions } from 'node:child_process';

const START_TIMEOUT_MS = 280_000;

export interface Server {
	/** Resolves when the process has ended. */
	stop(): Promise<void>;
}

interface ServerOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
	/** What the server prints once it takes connections. */
	ready: RegExp;
	stopSignal: NodeJS.Signals;
}

/** Starts a server that is stopped, at the latest, when this process exits. */
export async function startServer(
	program: string,
	args: string[],
	{ ready, stopSignal, ...options }: ServerOptions,
): Promise<Server> {
	const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
	const kill = (): boolean => child.kill(stopSignal);
	process.once('exit', kill);
	const ended = new Promise<void>((resolve) => child.once('close', () => resolve()));
	void ended.then(() => process.off('exit', kill));

	let output = '';
	const timer = setTimeout(kill, START_TIMEOUT_MS);
	await new Promise<void>((resolve, reject) => {
		const listen = (chunk: Buffer): void => {
			output = (output + chunk.toString()).slice(-4_000);
			if (ready.test(output)) resolve();
		};
		child.stdout.on('data', listen);
		child.stderr.on('data', listen);
		child.once('error', reject);
		void ended.then(() => reject(new Error(`${program} did not start:\n${output}`)));
	}).finally(() => clearTimeout(timer));

	return {
		stop(): Promise<void> {
			kill();
			return ended;
		},
	};
}

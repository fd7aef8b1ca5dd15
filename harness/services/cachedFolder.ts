import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from './cacheFolder';

/**
 * A folder in the cache, filled on first use. It is filled under another name and then renamed,
 * so a folder that exists is complete, and several processes may ask for it at once.
 */
export async function cachedFolder(
	name: string,
	fill: (draft: string, finalFolder: string) => Promise<void>,
): Promise<string> {
	const folder = join(cacheFolder(), name);
	if (existsSync(folder)) return folder;
	await mkdir(dirname(folder), { recursive: true });
	const draft = await mkdtemp(`${folder}.partial-`);
	try {
		await fill(draft, folder);
		await rename(draft, folder);
	} catch (error) {
		if (!existsSync(folder)) throw error;
	} finally {
		await rm(draft, { recursive: true, force: true });
	}
	return folder;
}

/** Runs one step of an install. It shows a label, a dot every five seconds, and output only on failure. */
export async function runStep(
	label: string,
	[command, ...args]: string[],
	cwd: string,
	env: NodeJS.ProcessEnv = {},
): Promise<void> {
	const started = Date.now();
	process.stderr.write(`${label} `);
	const dots = setInterval(() => process.stderr.write('.'), 5000);
	try {
		const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
		await promisify(execFile)(command, args, options);
		process.stderr.write(` ${Math.round((Date.now() - started) / 1000)} s\n`);
	} catch (error) {
		const { message, stdout } = error as Error & { stdout: string };
		throw new Error(`${label} failed. ${message}\n${stdout}`);
	} finally {
		clearInterval(dots);
	}
}

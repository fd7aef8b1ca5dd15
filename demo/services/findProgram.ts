import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from './cacheFolder';

const installations = new Map<string, Promise<unknown>>();

/**
 * A server's program from PATH, or else from conda-forge, which is installed on first use.
 * `ownFolder` asks for an installation there, for a server whose account cannot read the cache.
 */
export async function findProgram(
	name: 'postgres' | 'redis-server',
	ownFolder?: string,
): Promise<string> {
	const folder = ownFolder ?? join(cacheFolder(), 'services');
	const installed = join(folder, 'bin', name);
	const found = onPath(name) ?? (existsSync(installed) ? installed : undefined);
	if (found) return found;
	const micromamba = onPath('micromamba');
	if (!micromamba) {
		throw new Error(`Put \`${name}\` on PATH, or install micromamba, which will then fetch it.`);
	}
	const args = ['create', '-y', '-p', folder, '-c', 'conda-forge', 'postgresql', 'redis-server'];
	if (!installations.has(folder)) installations.set(folder, promisify(execFile)(micromamba, args));
	await installations.get(folder);
	return installed;
}

function onPath(name: string): string | undefined {
	return (process.env.PATH ?? '')
		.split(delimiter)
		.map((folder) => join(folder, name))
		.find((path) => existsSync(path));
}

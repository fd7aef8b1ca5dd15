import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from './cachedFolder';

const condaPackages = {
	postgres: 'postgresql',
	'redis-server': 'redis-server',
	'docker-compose': 'docker-compose',
	actionlint: 'actionlint',
};
type Program = keyof typeof condaPackages;

/**
 * A program from PATH, or else from conda-forge, which is installed on first use.
 * `ownFolder` asks for an installation there, for a server whose account cannot read the cache.
 */
export async function findProgram(name: Program, ownFolder?: string): Promise<string> {
	const found = onPath(name);
	if (found) return found;
	if (ownFolder) {
		await install(name, ownFolder, ownFolder);
		return join(ownFolder, 'bin', name);
	}
	const folder = await cachedFolder(name, (draft, finalFolder) =>
		install(name, draft, finalFolder),
	);
	return join(folder, 'bin', name);
}

/** conda-forge's builds hold their own path, so they are told the folder in which they will run. */
async function install(name: Program, folder: string, finalFolder: string): Promise<void> {
	const micromamba = onPath('micromamba');
	if (!micromamba) {
		throw new Error(`Put \`${name}\` on PATH, or install micromamba, which will then fetch it.`);
	}
	await promisify(execFile)(micromamba, [
		...['create', '-y', '-p', folder, '--relocate-prefix', finalFolder],
		...['-c', 'conda-forge', condaPackages[name]],
	]);
}

/** Those that are not on PATH, if there is no micromamba to fetch them. */
export function missingFetchable(): string[] {
	return onPath('micromamba') ? [] : Object.keys(condaPackages).filter((name) => !onPath(name));
}

export function onPath(name: string): string | undefined {
	return (process.env.PATH ?? '')
		.split(delimiter)
		.map((folder) => join(folder, name))
		.find((path) => existsSync(path));
}

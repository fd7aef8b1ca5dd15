import { hash } from 'node:crypto';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cachedFolder, runStep } from '../services/cachedFolder';

const lockedHost = join(__dirname, 'host');
const npmFlags = ['--ignore-scripts', '--no-audit', '--no-fund'];

/** The folder in which n8n is installed: the locked release, or else TOOL_GUARD_N8N_VERSION, unlocked. */
export async function installN8n(): Promise<string> {
	const version = process.env.TOOL_GUARD_N8N_VERSION;
	const lock = await readFile(join(lockedHost, 'package-lock.json'));
	return cachedFolder(`n8n-${version || hash('sha256', lock).slice(0, 16)}`, async (folder) => {
		if (version) await writeFile(join(folder, 'package.json'), '{ "private": true }');
		else await cp(lockedHost, folder, { recursive: true });
		const install = version ? ['install', `n8n@${version}`] : ['ci'];
		await runStep(
			'Installing n8n, once (about 3 GB and a few minutes)',
			['npm', ...install, ...npmFlags],
			folder,
		);

		// Node's own headers are beside its binary, so the build downloads nothing.
		const nodeFolder = dirname(dirname(process.execPath));
		await runStep(
			"Compiling n8n's SQLite driver, once (needs Python, make and a C++ compiler)",
			['npm', 'rebuild', 'sqlite3', '--ignore-scripts=false'],
			folder,
			{
				CPATH: join(nodeFolder, 'include'),
				npm_config_nodedir: nodeFolder,
				npm_config_build_from_source: 'true',
				JOBS: 'max',
			},
		);
	});
}

// Usage: node scripts/launch.mjs FILE [ARGUMENTS]. Runs a script under the Node that n8n needs.
// Plain JavaScript with no dependency, because it runs first, and on whatever Node is at hand.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';

const root = dirname(dirname(fileURLToPath(import.meta.url)));

function fail(message) {
	process.stderr.write(`${message}\n`);
	process.exit(1);
}

function node24() {
	if (process.versions.node.startsWith('24.')) return process.execPath;
	const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
	const prefix = join(cache, 'n8n-nodes-tool-guard', 'node24');
	const node = join(prefix, 'bin', 'node');
	// The package's record is written after its files, so an interrupted install has none.
	const listed = spawnSync('micromamba', ['list', '-p', prefix, 'nodejs'], { encoding: 'utf8' });
	if (existsSync(node) && (listed.error || listed.stdout.includes('nodejs'))) return node;
	if (listed.error) {
		fail(`n8n needs Node 24, and this is ${process.version}. Install Node 24 or micromamba.`);
	}
	process.stderr.write('Installing Node 24 from conda-forge…\n');
	const create = ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'nodejs=24'];
	if (spawnSync('micromamba', create, { stdio: 'inherit' }).status !== 0) {
		fail('micromamba could not install Node 24. Install Node 24 and run this again.');
	}
	return node;
}

const node = node24();
const options = {
	cwd: root,
	stdio: 'inherit',
	env: { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH },
};

// npm writes this file last.
if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) {
	process.stderr.write('Installing dependencies…\n');
	if (spawnSync('npm', ['ci', '--no-audit', '--no-fund'], options).status !== 0) {
		fail('npm ci failed.');
	}
}

const flags = ['--disable-warning=ExperimentalWarning', '--import', 'tsx'];
const child = spawn(node, [...flags, ...process.argv.slice(2)], options);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));

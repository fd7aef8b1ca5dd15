import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { installPackage } from '../../harness/n8n/installPackage';
import { name, version } from '../../package.json';
import { openEmbeddedStore } from '../../stores/sqlite/openEmbeddedStore';
import { writeSample } from '../stores/sample';
import { jsonLines, refund, REGISTRY, useFolder } from './runCli';

const { folder, save } = useFolder();
const bin = join(folder, 'node_modules', '.bin');
const options = {
	cwd: folder,
	env: { ...process.env, NODE_PATH: '', PATH: `${bin}:${process.env.PATH}` },
};
const shell = (command) => spawnSync('sh', ['-c', command], { ...options, encoding: 'utf8' });
const validating = () => spawn('tool-guard', ['validate', '--registry', save(REGISTRY)], options);

beforeAll(async () => {
	save({ private: true }, 'package.json');
	const tarball = join(await installPackage(), `${name}-${version}.tgz`);
	execFileSync('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', tarball], {
		...options,
		stdio: 'pipe',
	});
});

test('installs with no part of n8n, and knows its version', () => {
	expect(
		readdirSync(join(folder, 'node_modules')).filter((entry) => entry.includes('n8n')),
	).toEqual([name]);
	expect(shell('tool-guard --version')).toMatchObject({ status: 0, stdout: `${version}\n` });
});

test('holds every template and the schema of the registry, and no test or source', () => {
	const installed = join(folder, 'node_modules', name);
	const templates = readdirSync(join(__dirname, '..', '..', 'workflows'));
	const files = readdirSync(installed, { recursive: true }) as string[];
	expect(files).toEqual(
		expect.arrayContaining([
			'registry.schema.json',
			...templates.map((file) => join('workflows', file)),
		]),
	);
	const forDevelopers = /^(dist\/)?(test|demo|bench|scripts)\b|\.test\.|(?<!\.d)\.ts$/;
	expect(files.filter((file) => forDevelopers.test(file))).toEqual([]);
});

describe('the examples in docs/command-line.md', () => {
	const page = readFileSync(join(__dirname, '..', '..', 'docs', 'command-line.md'), 'utf8');
	for (const [, file, content] of page.matchAll(/^`([\w.-]+)`:\n\n```\w*\n(.*?)^```/gms))
		save(content, file);
	const examples = [...page.matchAll(/^\$ (.*)\n((?:(?!\$ |```).*\n)*)/gm)];
	test.each(examples.map(([, command, output]) => [command, output]))('%s', (command, output) => {
		expect(shell(`exec 2>&1; ${command}`).stdout).toBe(output);
	});
});

test('verifies an embedded store', async () => {
	await writeSample((clock) => openEmbeddedStore(join(folder, 'store'), { clock }));
	const { status, stdout } = shell('tool-guard audit verify --embedded store');
	expect([status, JSON.parse(stdout)]).toMatchObject([0, { ok: true, rows: 3 }]);
});

test('answers each line before the input ends', async () => {
	const child = validating();
	for (const [amount, ok] of [
		[5, true],
		[-5, false],
	]) {
		child.stdin.write(jsonLines(refund(amount)));
		expect(JSON.parse(String(await once(child.stdout, 'data'))).ok).toBe(ok);
	}
	child.stdin.end();
	expect(await once(child, 'close')).toEqual([1, null]);
});

test('ends quietly when its reader goes, and does not claim that all passed', async () => {
	const child = validating();
	child.stdout.destroy();
	child.stdin.end(jsonLines(refund(5), refund(6)));
	expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [141, null]]);
});

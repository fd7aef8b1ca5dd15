import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SAFE_N8N, TESTED_N8N } from '../../cli/doctor/checkVersions';
import host from '../../harness/n8n/host/package.json';
import { findProgram } from '../../harness/services/findProgram';

const cwd = join(__dirname, '..', '..');

test("GitHub's workflows pass actionlint", async () => {
	const files = globSync('.github/workflows/*.yml', { cwd });
	const linted = spawnSync(await findProgram('actionlint'), files, { cwd, encoding: 'utf8' });
	expect(linted).toMatchObject({ status: 0, stdout: '' });
});

test('the Docker files name the n8n that has the fixes, and doctor the one that the tests run', () => {
	const named = ['docker/Dockerfile', 'compose.yaml', 'compose.queue.yaml'].map(
		(file) => /N8N_VERSION(?:=|:-)([\d.]+)/.exec(readFileSync(join(cwd, file), 'utf8'))?.[1],
	);
	expect([new Set(named), TESTED_N8N]).toEqual([new Set([SAFE_N8N]), host.dependencies.n8n]);
});

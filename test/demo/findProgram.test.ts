import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findProgram } from '../../harness/services/findProgram';
import { waitFor } from '../../harness/waitFor';

let folder: string;

beforeEach(() => {
	folder = mkdtempSync(join(tmpdir(), 'tool-guard-install-'));
	jest.replaceProperty(process, 'env', { PATH: folder, XDG_CACHE_HOME: folder });
});

afterEach(() => {
	jest.restoreAllMocks();
	rmSync(folder, { recursive: true });
});

/** Stands in for conda-forge. The program appears at once, and is whole only after `then`. */
function offerInstaller(then: string) {
	const script = `#!/bin/sh
		mkdir -p "$4/bin"
		printf 'half' > "$4/bin/redis-server"
		touch "${folder}/begun"
		${then}
		printf 'whole, for %s' "$6" > "$4/bin/redis-server"`;
	writeFileSync(join(folder, 'micromamba'), script, { mode: 0o755 });
}

async function expectWholeProgram() {
	const program = await findProgram('redis-server');
	expect(readFileSync(program, 'utf8')).toBe(`whole, for ${dirname(dirname(program))}`);
}

test('a caller that comes during an install gets a whole program', async () => {
	offerInstaller('sleep 1');
	const first = expectWholeProgram();
	await waitFor('the install to begin', () => existsSync(join(folder, 'begun')));
	await Promise.all([first, expectWholeProgram()]);
});

test('an install that was cut off is done again', async () => {
	offerInstaller('exit 1');
	await expect(findProgram('redis-server')).rejects.toThrow('Command failed');
	offerInstaller('');
	await expectWholeProgram();
});

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runSql, useBackends } from './backends';
import { expectSample } from './expectSample';
import { writeSample } from './sample';

const { open, folder, settings } = useBackends();
const page = readFileSync(join(__dirname, '../../docs/operations.md'), 'utf8');
const example = (language: string) => page.split(`\`\`\`${language}\n`)[1].split('```')[0];

test("the manual's snapshot of an embedded store in use is a whole store", async () => {
	const [live, BACKUP] = [folder(), folder()];
	// While this one is open, commits stay in the write-ahead log.
	await open(live);
	await writeSample((clock) => open(live, clock));
	mkdirSync(BACKUP);
	const env = { PATH: process.env.PATH, BACKUP };
	execFileSync('sh', ['-ec', example('sh')], { cwd: live, env, stdio: 'pipe' });
	await expectSample((clock) => open(BACKUP, clock));
});

test("the manual's database user needs no more than its own schema", async () => {
	await runSql(settings(), example('sql'));
	const place = settings({ user: 'tool_guard', password: 'choose one', schema: 'tool_guard' });
	await writeSample((clock) => open(place, clock));
	await expectSample((clock) => open(place, clock));
});

import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT } from '../../stores/meta';
import { MIGRATIONS as postgres } from '../../stores/postgres/migrations';
import { MIGRATIONS as sqlite } from '../../stores/sqlite/migrations';
import { SAMPLE_SECRET } from '../fixtures/stores/sample';
import { runSql, useBackends } from './backends';
import { expectSample } from './expectSample';

const backends = useBackends();

test('each database has one migration for each format', () => {
	expect([sqlite.length, postgres.length]).toEqual([FORMAT, FORMAT]);
});

describe.each(Array.from({ length: FORMAT }, (_, n) => n + 1))('format %i', (format) => {
	const fixture = join(__dirname, '../fixtures/stores', `format${format}`);

	test('opens as an embedded store', async () => {
		const folder = backends.folder();
		cpSync(fixture, folder, { recursive: true });
		await expectSample((clock) => backends.open(folder, clock));
	});

	test('opens in PostgreSQL', async () => {
		const place = backends.settings({ schema: 'fixture', secret: SAMPLE_SECRET });
		await runSql(place, 'DROP SCHEMA IF EXISTS fixture CASCADE');
		await runSql(place, readFileSync(join(fixture, 'postgres.sql'), 'utf8'));
		await expectSample((clock) => backends.open(place, clock));
	});
});

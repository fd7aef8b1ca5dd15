import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exportAudit } from '../../core/audit/exportAudit';
import { writeSample } from '../stores/sample';
import { dropAuditTriggers, runSql, useBackends } from '../stores/backends';
import { expectSample } from '../stores/expectSample';
import { runCli, useFolder } from './runCli';

const { open, settings, ...backends } = useBackends();
const { save } = useFolder();
const verify = (args, input?, env?) => runCli(['audit', 'verify', ...args], input, env);
const failure = (words) => ({ code: 2, out: '', err: expect.stringContaining(words) });

let folder, secret, head, rows;
beforeEach(async () => {
	folder = backends.folder();
	await writeSample((clock) => open(folder, clock));
	const store = await open(folder);
	secret = store.secret.toString();
	({ head } = await store.auditBounds());
	rows = (await Array.fromAsync(exportAudit(store, {}, 'jsonl'))).join('').split(/(?<=\n)/);
});

function postgres() {
	const target = settings({ secret });
	const { user, host, port, database, schema, password } = target;
	const url = `postgres://${user}@${host}:${port}/${database}`;
	const args = ['--postgres', url, '--schema', schema, '--tls', 'disable'];
	return { target, args, env: { PGPASSWORD: password, TOOL_GUARD_SECRET: secret } };
}

test('verifies an export, as it was written or as Windows saves it', async () => {
	const sound = [{ ok: true, rows: 3, head }];
	expect((await verify([], rows.join(''), { TOOL_GUARD_SECRET: secret })).json()).toEqual(sound);
	const saved = save(`\uFEFF${rows.join('').replaceAll('\n', '\r\n')}`);
	const { code, json } = await verify([saved, '--secret-file', join(folder, 'secret')]);
	expect([code, json()]).toEqual([0, sound]);
});

test('names the row of an export that was removed, and sees a cut only with a head', async () => {
	const env = { TOOL_GUARD_SECRET: secret };
	const removed = await verify([], rows[0] + rows[2], env);
	expect([removed.code, removed.json()]).toMatchObject([1, [{ ok: false, seq: head.seq - 1 }]]);
	expect((await verify([], rows[0] + rows[1], env)).code).toBe(0);
	for (const kept of [head, [head], { ok: true, head }]) {
		const cut = await verify(['--head', save(kept)], rows[0] + rows[1], env);
		expect([cut.code, cut.json()]).toMatchObject([1, [{ ok: false, seq: head.seq }]]);
	}
	expect((await verify([], rows.join(''), { TOOL_GUARD_SECRET: 'another' })).code).toBe(1);
	expect((await verify([], '', env)).code).toBe(1);
});

test('verifies an embedded store, and finds a changed row', async () => {
	expect((await verify(['--embedded', folder, '--head', save(head)])).code).toBe(0);
	await dropAuditTriggers(folder);
	await runSql(folder, `UPDATE audit SET time = time + 1 WHERE seq = ${head.seq}`);
	const { code, json } = await verify(['--embedded', folder]);
	expect([code, json()]).toMatchObject([1, [{ ok: false, seq: head.seq }]]);
});

test('moves a store to PostgreSQL, where it verifies, and prints no secret', async () => {
	const { target, args, env } = postgres();
	const move = () =>
		runCli(['store', 'move', '--embedded', folder, ...args], '', { PGPASSWORD: env.PGPASSWORD });
	const { code, json, out, err } = await move();
	expect([code, json()]).toEqual([0, [{ records: 5, counters: 1, spends: 2, audit: 3 }]]);
	expect(out + err).not.toContain(secret);
	expect((await verify([...args, '--head', save(head)], '', env)).json()).toEqual([
		{ ok: true, rows: 3, head },
	]);
	await expectSample((clock) => open(target, clock));
	expect(await move()).toMatchObject(failure('holds data already'));
});

test('a mistyped folder or schema is an error, and no store is made there', async () => {
	const absent = backends.folder();
	expect(await verify(['--embedded', absent])).toMatchObject(failure('no embedded store'));
	expect(existsSync(absent)).toBe(false);
	const { target, args, env } = postgres();
	expect(await verify(args, '', env)).toMatchObject(failure('no store in the schema'));
	expect(
		await runSql(target, `SELECT FROM pg_namespace WHERE nspname = '${target.schema}'`),
	).toEqual([]);
});

test('takes no secret on the command line, and repeats none', async () => {
	const { host, port } = settings();
	for (const args of [
		['--secret', 'hunter2'],
		['--secret=hunter2'],
		['--postgres', `postgres://me:hunter2@${host}:${port}/db`],
		['--postgres', `postgres://me@${host}:${port}/db?password=hunter2`],
		['--postgres', 'password=hunter2'],
	]) {
		const { code, err } = await verify(args, '', { TOOL_GUARD_SECRET: secret });
		expect([code, err]).toEqual([2, expect.not.stringContaining('hunter2')]);
	}
});

test('refuses what it cannot use', async () => {
	expect(await verify([], rows.join(''))).toMatchObject(failure('TOOL_GUARD_SECRET'));
	expect(await verify(['a', '--embedded', folder])).toMatchObject(failure('only one'));
	expect(await verify(['--embedded', folder, '--head', save('{}')])).toMatchObject(
		failure('not a head'),
	);
	expect(await runCli(['store', 'move', '--embedded', folder])).toMatchObject(failure('both'));
	const { args, env } = postgres();
	// Without --tls, the connection must be verified, and this server offers no TLS.
	expect(await verify(args.slice(0, -2), '', env)).toMatchObject(failure('SSL'));
});

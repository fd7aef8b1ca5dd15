import { existsSync } from 'node:fs';
import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { moveStore } from '../../stores/moveStore';
import { runSql, SECRET, useBackends } from './backends';
import { expectSample } from './expectSample';
import { writeSample } from './sample';

const { open, settings, ...backends } = useBackends();
const write = (store) => store.transact((tx) => tx.put('claim', 'new', {}));
let folder, embedded, target;
beforeEach(async () => {
	folder = backends.folder();
	await writeSample((clock) => open(folder, clock));
	embedded = await open(folder);
	target = settings({ secret: embedded.secret.toString() });
});

test('moves everything, and the embedded store then refuses writes', async () => {
	expect(await moveStore(folder, target)).toEqual({ records: 5, counters: 1, spends: 2, audit: 3 });
	await expectSample((clock) => open(target, clock));
	await expect(write(embedded)).rejects.toThrow(/moved to PostgreSQL.*schema/);
	await expect(write(await open(folder))).rejects.toThrow('moved to PostgreSQL');
	await expect(moveStore(folder, { ...target, schema: 'second' })).rejects.toThrow('moved already');
	await expect(moveStore(folder, target)).rejects.toThrow('holds data already');
});

test('loses no write that was acknowledged while it ran', async () => {
	const entry = auditEntry({ event: 'policy', outcome: 'allow' });
	await embedded.transact((tx) => Array.from({ length: 2_500 }, () => tx.audit(entry)));
	let rows = 2_503;
	const writing = (async () => {
		for (; ; rows++) await embedded.transact((tx) => tx.audit(entry));
	})();
	await Promise.all([moveStore(folder, target), expect(writing).rejects.toThrow('moved')]);
	expect(await verifyChain(await open(target))).toMatchObject({ ok: true, rows });
});

test('changes neither store when the copy fails', async () => {
	const store = await open(target);
	await runSql(target, 'ALTER TABLE audit ADD CHECK (seq < 3)');
	await expect(moveStore(folder, target)).rejects.toThrow('check constraint');
	expect(await store.list({ kind: 'claim', limit: 9 })).toEqual([]);
	await write(embedded);
});

test('can be run again when the last commit fails', async () => {
	await open(target);
	await runSql(target, 'ALTER TABLE audit ADD CONSTRAINT late UNIQUE (time) INITIALLY DEFERRED');
	await expect(moveStore(folder, target)).rejects.toThrow('late');
	await runSql(target, 'ALTER TABLE audit DROP CONSTRAINT late');
	await moveStore(folder, target);
	await expectSample((clock) => open(target, clock));
});

test('refuses another secret, a target in use and a folder with no store', async () => {
	await expect(moveStore(folder, { ...target, secret: SECRET })).rejects.toThrow("store's secret");
	await write(await open(target));
	await expect(moveStore(folder, target)).rejects.toThrow('holds data already');
	await write(embedded);
	const absent = backends.folder();
	await expect(moveStore(absent, target)).rejects.toThrow('no embedded store');
	expect(existsSync(absent)).toBe(false);
});

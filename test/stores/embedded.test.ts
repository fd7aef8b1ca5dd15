import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { StoreError } from '../../core/base/errors';
import { openMemoryStore } from '../support/openMemoryStore';
import { runSql, SECRET, useBackends } from './backends';

const backends = useBackends({ postgres: false });
let folder, path, store;
beforeEach(async () => {
	folder = join(backends.folder(), 'nested');
	path = join(folder, 'secret');
	store = await backends.open(folder);
});

test('keeps its secret in a private file, and out of the database and of logs', async () => {
	const secret = readFileSync(path, 'utf8').trim();
	expect(store.secret.toString()).toBe(secret);
	expect([statSync(path).mode & 0o777, statSync(folder).mode & 0o777]).toEqual([0o600, 0o700]);
	expect(inspect(store) + JSON.stringify(store)).not.toContain('Buffer');
	await store.close();
	expect(readFileSync(join(folder, 'store.sqlite')).includes(secret)).toBe(false);
	expect(await runSql(folder, 'SELECT * FROM pragma_journal_mode')).toEqual([
		{ journal_mode: 'wal' },
	]);
});

test('takes a secret file that an editor saved with a BOM and CRLF', async () => {
	writeFileSync(path, `\uFEFF${store.secret}\r\n\r\n`);
	expect((await backends.open(folder)).secret).toEqual(store.secret);
});

test('never replaces a missing secret', async () => {
	rmSync(path);
	await expect(backends.open(folder)).rejects.toThrow(/secret.*is missing/);
	expect(existsSync(path)).toBe(false);
});

test.each([SECRET, ''])('refuses the wrong secret "%s"', async (text) => {
	writeFileSync(path, text);
	await expect(backends.open(folder)).rejects.toThrow('is not the secret');
});

test('leaves a file that is no database as it is', async () => {
	await store.close();
	const text = 'not a database\n'.repeat(100);
	writeFileSync(join(folder, 'store.sqlite'), text);
	await expect(backends.open(folder)).rejects.toThrow(StoreError);
	expect(readFileSync(join(folder, 'store.sqlite'), 'utf8')).toBe(text);
});

test('two stores on one folder in one process take turns', async () => {
	const stores = [store, await backends.open(folder)];
	await Promise.all(
		Array.from({ length: 20 }, (_, n) =>
			stores[n % 2].transact((tx) => tx.spend({ counter: 'c', ref: `${n}`, amount: '1' })),
		),
	);
	expect(await store.transact((tx) => tx.used('c'))).toBe('20');
});

test('says what to do where Node.js has no SQLite', async () => {
	const lookup = jest.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
	await expect(backends.open(folder)).rejects.toThrow('needs Node.js 22.13');
	lookup.mockRestore();
});

test('memory stores share nothing', async () => {
	const [one, other] = [await openMemoryStore(), await openMemoryStore()];
	await one.transact((tx) => tx.put('claim', 'a', {}));
	expect([await one.read('claim', 'a'), await other.read('claim', 'a')]).toEqual([{}, undefined]);
	expect(one.secret).not.toEqual(other.secret);
	await Promise.all([one.close(), other.close()]);
});

test('a commit that takes many turns shows no reader a part of itself, and the journal stays bounded', async () => {
	const text = 'x'.repeat(10_000);
	const counts = new Set();
	for (let round = 0; round < 8; round++) {
		let isDone = false;
		const writing = store
			.transact((tx) => {
				for (let n = 0; n < 1500; n++)
					tx.put('claim', `${round} ${n}`, { text }, { state: 'done' });
			})
			.finally(() => (isDone = true));
		for (; !isDone; await new Promise(setImmediate))
			counts.add((await store.count('claim', 'done')) % 1500);
		await writing;
	}
	expect([...counts]).toEqual([0]);
	expect(statSync(join(folder, 'store.sqlite-wal')).size).toBeLessThan(60e6);
	expect(await runSql(folder, 'SELECT count(*) AS n FROM records')).toEqual([{ n: 12_000 }]);
});

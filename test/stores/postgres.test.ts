import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { StoreError } from '../../core/base/errors';
import { startPostgres } from '../../harness/services/postgres';
import { runSql, SECRET, useBackends } from './backends';
import { selfSigned } from './selfSigned';

const tls = selfSigned('127.0.0.1');
const { open, settings, server } = useBackends({ tls });
const append = (store) =>
	store.transact((tx) => tx.audit(auditEntry({ event: 'policy', outcome: 'allow' })));

describe('opening', () => {
	test('takes the same secret with stray blanks, and no other', async () => {
		const place = settings();
		await open(place);
		expect((await open({ ...place, secret: ` ${SECRET}\n` })).secret.toString()).toBe(SECRET);
		await expect(open({ ...place, secret: `${SECRET}!` })).rejects.toThrow('another secret');
	});

	test.each([
		[{ secret: 'short' }, 'at least 32 characters'],
		[{ password: 'wrong' }, 'password authentication failed'],
		[{ database: 'absent' }, 'does not exist'],
		[{ user: ' ' }, 'user is empty'],
		[{ schema: 's'.repeat(64) }, 'longer than 63'],
		[{ maxConnections: 0 }, 'whole number'],
	])('names the fault in %j', async (changes, message) => {
		await expect(open(settings(changes))).rejects.toMatchObject({
			name: 'StoreError',
			message: expect.stringContaining(message),
		});
	});

	test('takes any schema name as a name, and works on one connection', async () => {
		const place = settings({ schema: `Odd"; '$& ?@x --`, maxConnections: 1 });
		const store = await open(place);
		await Promise.all([append(store), store.list({ kind: 'claim', due: true, limit: 1 })]);
		await store.auditBounds();
		expect(await runSql(place, 'SELECT seq FROM audit')).toEqual([{ seq: '1' }]);
		expect(await store.pruneAudit(Date.now() + 60_000)).toBe(1);
	});

	test("refuses another program's tables, and an encoding that cannot hold every text", async () => {
		await runSql(settings(), 'CREATE SCHEMA used; CREATE TABLE used.meta AS SELECT 1 AS id');
		await expect(open(settings({ schema: 'used' }))).rejects.toThrow('another program');
		await runSql(settings(), "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
		await expect(open(settings({ database: 'latin' }))).rejects.toThrow('UTF8');
	});

	test("goes by the database's clock", async () => {
		const store = await open(settings());
		const before = Date.now();
		const wrong = jest.spyOn(Date, 'now').mockReturnValue(0);
		const now = await store.transact((tx) => tx.now).finally(() => wrong.mockRestore());
		expect(now).toBeGreaterThanOrEqual(before);
		expect(now).toBeLessThanOrEqual(Date.now());
	});
});

describe('TLS', () => {
	test.each([
		[{ tls: 'disable' }, false],
		[{ tls: 'require' }, true],
		[{ tls: 'verify', caCertificate: tls.certificate }, true],
	])('case %# is encrypted or not, as set', async (changes, ssl) => {
		await open(settings(changes));
		const [newest] = await runSql(
			settings(),
			`SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
			WHERE application_name = 'n8n-nodes-tool-guard' ORDER BY backend_start DESC`,
		);
		expect(newest).toEqual({ ssl });
	});

	test('verify refuses an unknown authority and another name', async () => {
		const verify = (changes) => open(settings({ tls: 'verify', ...changes }));
		const caCertificate = selfSigned('127.0.0.1').certificate;
		await expect(verify({})).rejects.toThrow('self-signed');
		await expect(verify({ caCertificate })).rejects.toThrow('certificate');
		await expect(verify({ host: 'localhost', caCertificate: tls.certificate })).rejects.toThrow(
			'does not match',
		);
	});

	test('require does not fall back to plain text', async () => {
		const plain = await startPostgres();
		const opening = open(settings({ ...plain, tls: 'require' })).finally(plain.stop);
		await expect(opening).rejects.toThrow(/does not support SSL.*set TLS to Off/);
	});
});

describe('faults', () => {
	test('fails while the server is down, and recovers by itself', async () => {
		const store = await open(settings());
		await Promise.all([append(store), store.read('claim', 'a'), store.read('claim', 'b')]);
		await server().restart(async () => {
			await expect(append(store)).rejects.toThrow(StoreError);
			await expect(store.read('claim', 'a')).rejects.toThrow(StoreError);
		});
		await append(store);
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 2 });
	});

	test('a failed read fails its group, even if the work hides it', async () => {
		const store = await open(settings());
		const work = jest.fn((tx) => server().restart(() => tx.get('claim', 'a').catch(() => {})));
		const results = await Promise.allSettled([append(store), store.transact(work)]);
		expect(results.map((result) => result.reason?.name)).toEqual(['StoreError', 'StoreError']);
		expect(work).toHaveBeenCalledTimes(1);
		await append(store);
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 1 });
	});
});

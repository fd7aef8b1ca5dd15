import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { ConfigurationError } from '../../core/base/errors';
import { dropAuditTriggers, KINDS, runSql, useBackends } from './backends';

const backends = useBackends();
const entry = (fields = {}) => auditEntry({ event: 'policy', outcome: 'allow', ...fields });

describe.each(KINDS)('audit log of the %s store', (kind) => {
	let place, store, now;
	const append = (count, fields = {}) =>
		store.transact((tx) => {
			for (let n = 0; n < count; n++) tx.audit(entry(fields));
		});
	const seqs = async (query) =>
		(await store.queryAudit({ limit: 99, ...query })).map((row) => row.seq);
	const tamper = async (sql) => {
		await dropAuditTriggers(place);
		await runSql(place, sql);
	};

	// Rows 1 to 6, written at 1,000 to 6,000.
	beforeEach(async () => {
		place = backends.place(kind);
		store = await backends.open(place, () => now);
		for (let n = 1; n <= 6; n++) {
			now = n * 1_000;
			await append(1, { trace_id: `t${n % 2}`, acting_user: `user${n}` });
		}
		await store.auditBounds();
	});

	test('gives rows by field and time, in pages, either way round', async () => {
		expect(await store.queryAudit({ limit: 1 })).toEqual([
			{
				...entry({ trace_id: 't1', acting_user: 'user1' }),
				seq: 1,
				timestamp: '1970-01-01T00:00:01.000Z',
				mac: expect.stringMatching(/^[0-9a-f]{64}$/),
			},
		]);
		expect(await seqs({ where: { trace_id: 't0' }, cursor: 2 })).toEqual([4, 6]);
		expect(await seqs({ where: { trace_id: 't0', acting_user: 'user4' } })).toEqual([4]);
		expect(await seqs({ from: 2_000, to: 5_000 })).toEqual([2, 3, 4]);
		expect(await seqs({ from: 2_000.5, to: Infinity, limit: 2 })).toEqual([3, 4]);
		expect(await seqs({ newestFirst: true, cursor: 5, limit: 2 })).toEqual([4, 3]);
		await expect(seqs({ where: { tool: 'x' } })).rejects.toThrow(ConfigurationError);
	});

	test('matches a whole label, and only in the field asked for', async () => {
		await append(1, { authz_reasons: ['rule.large'], details: { acting_user: 'user1' } });
		await append(1, { authz_reasons: ['scope', 'rule.large: over 500'] });
		await append(1, { authz_reasons: ['rule.larger'], validation_reasons: ['rule.large'] });
		expect(await seqs({ where: { authz_reasons: 'rule.large' } })).toEqual([7, 8]);
		expect(await seqs({ where: { acting_user: 'user1' } })).toEqual([1]);
	});

	test('searches, verifies and prunes a long log, in which the clock went back', async () => {
		now = 600_000;
		await append(25_000);
		now = 1_500;
		await append(1, { acting_user: 'user1' });
		expect(await seqs({ where: { acting_user: 'user1' } })).toEqual([1, 25_007]);
		expect(await seqs({ to: 2_000 })).toEqual([1, 25_007]);
		expect(await seqs({ to: 2_000, newestFirst: true })).toEqual([25_007, 1]);
		expect(await seqs({ from: 900_000 })).toEqual([]);
		expect(await seqs({ limit: 2_500 })).toEqual(Array.from({ length: 2_500 }, (_, n) => n + 1));
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 25_007 });

		now = 900_000;
		const [during, removed] = await Promise.all([verifyChain(store), store.pruneAudit(700_000)]);
		expect([during.ok, removed]).toEqual([true, 25_007]);
		await store.auditBounds();
		expect(await runSql(place, 'SELECT trace FROM audit')).toHaveLength(1);
	});

	test('finds a row by its user, session and reason, though the table holds none of them', async () => {
		const caller = {
			acting_user: 'workflow:7/phone:447700900456',
			agent_session_id: '~user/447700900456',
		};
		const reasons = { validation_reasons: ['field.maiden name: is not allowed'] };
		await append(1, { ...caller, ...reasons });
		for (const where of [caller, { validation_reasons: 'field.maiden name' }])
			expect(await store.queryAudit({ where, limit: 9 })).toMatchObject([
				{ seq: 7, ...caller, ...reasons },
			]);
		expect(JSON.stringify(await runSql(place, 'SELECT entry FROM audit'))).not.toMatch(
			/900456|maiden/,
		);
		expect(await verifyChain(store)).toMatchObject({ ok: true });
		await runSql(place, "UPDATE records SET body = replace(body, '900456', '900457')");
		expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 7 });
	});

	test.each([
		"UPDATE audit SET mac = '' WHERE seq = 2",
		'DELETE FROM audit WHERE seq = 1',
		'DELETE FROM audit',
		kind === 'postgres' ? 'TRUNCATE audit' : "REPLACE INTO audit VALUES (2, 0, '', '', '')",
	])('refuses %s', async (sql) => {
		await expect(runSql(place, sql)).rejects.toThrow('append-only');
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 6 });
	});

	test.each([
		['an edited field', "UPDATE audit SET entry = replace(entry, 'allow', 'deny') WHERE seq = 3"],
		['an edited time', 'UPDATE audit SET time = time + 1 WHERE seq = 3'],
		['an edited trace column', "UPDATE audit SET trace = 'hidden' WHERE seq = 3"],
		['an edited MAC', "UPDATE audit SET mac = 'x' WHERE seq = 3"],
		[
			'a respelt value',
			"UPDATE audit SET entry = replace(entry, 'allow', 'all\\u006fw') WHERE seq = 3",
		],
		['an unreadable row', "UPDATE audit SET entry = '{' WHERE seq = 3"],
		['a removed row', 'DELETE FROM audit WHERE seq = 3'],
		['a removed tail', 'DELETE FROM audit WHERE seq >= 3'],
		[
			'swapped rows',
			'UPDATE audit SET seq = -seq WHERE seq IN (3, 4); UPDATE audit SET seq = 7 + seq WHERE seq < 0',
		],
	])('fails verification at %s', async (_, sql) => {
		await tamper(sql);
		expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 3, rows: 2 });
	});

	test('shows truncation against an exported head, even after the log grows again', async () => {
		const { head } = await store.auditBounds();
		expect(await verifyChain(store, head)).toEqual({ ok: true, rows: 6, head });
		await tamper(`DELETE FROM audit WHERE seq > 4;
			UPDATE meta SET head_seq = 4, head_mac = (SELECT mac FROM audit WHERE seq = 4)`);
		expect(await verifyChain(store, head)).toMatchObject({ ok: false, seq: 5 });
		await expect(append(3)).rejects.toThrow('older copy');
		await store.carryOn(() => {});
		await append(3);
		expect(await verifyChain(store, head)).toMatchObject({ ok: false, seq: 6 });
	});

	test('retention removes old rows once, says so, and leaves a chain that verifies', async () => {
		const { head } = await store.auditBounds();
		expect(await store.pruneAudit(1_000)).toBe(0);
		const counts = await Promise.all([store.pruneAudit(4_000), store.pruneAudit(4_000)]);
		expect(counts.sort()).toEqual([0, 3]);
		expect(await seqs({})).toEqual([4, 5, 6, 7]);
		expect(await store.queryAudit({ where: { event: 'retention' }, limit: 9 })).toMatchObject([
			{ details: { rows: 3, through: 3, before: '1970-01-01T00:00:04.000Z' } },
		]);
		expect(await verifyChain(store, head)).toMatchObject({ ok: true, rows: 4 });
		await expect(runSql(place, 'DELETE FROM audit WHERE seq = 4')).rejects.toThrow('append-only');
	});

	test('a prefix that was cut by hand shows', async () => {
		await store.pruneAudit(2_000);
		await runSql(
			place,
			`UPDATE meta SET anchor_seq = 3, anchor_mac = (SELECT mac FROM audit WHERE seq = 3);
			DELETE FROM audit WHERE seq <= 3`,
		);
		expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 1 });
	});

	test('retention does not remove rows that were backdated', async () => {
		await tamper('UPDATE audit SET time = 0 WHERE seq <= 4');
		await expect(store.pruneAudit(500)).rejects.toThrow('row 1 fails verification');
		expect(await seqs({ where: { event: 'policy' } })).toHaveLength(6);
	});

	test.each([
		["UPDATE audit SET entry = replace(entry, 'allow', 'deny') WHERE seq = 2"],
		['DELETE FROM audit WHERE seq = 2'],
	])('retention does not pass over %s, and says so in the log', async (sql) => {
		await tamper(sql);
		await expect(store.pruneAudit(5_000)).rejects.toThrow('row 2 fails verification');
		expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 2 });
		expect(await store.queryAudit({ where: { event: 'retention' }, limit: 9 })).toMatchObject([
			{ outcome: 'damaged', details: { damagedRow: 2 } },
		]);
		// The sound rows before it may still go.
		expect(await store.pruneAudit(2_000)).toBe(1);
		expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 2 });
	});

	test('rows from a clock that was ahead do not hold retention back', async () => {
		for (now of [9e10, 7_000, 800_000]) await append(1);
		expect(await store.pruneAudit(700_000)).toBe(8);
	});
});

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { switchStop } from '../../core/operations/stopSwitch';
import { rotateSecret } from '../../core/operations/storeCare';
import { PostgresSession } from '../../stores/postgres/postgresSession';
import { Rig } from '../core/steps/rig';
import { runSql, useBackends } from './backends';

const backends = useBackends();
const ACCOUNT = { by: 'ana', reason: '' };
const entry = auditEntry({ event: 'policy', outcome: 'allow' });
const children = [];
afterEach(() => {
	jest.restoreAllMocks();
	for (const child of children.splice(0)) child.kill('SIGKILL');
});

const tool = (more) => ({
	input: { type: 'object', properties: { n: { type: 'number' } } },
	once: { key: 'args.n' },
	...more,
});
const REGISTRY = {
	tools: {
		capped: tool({
			approval: 'never',
			limits: [{ id: 'all', per: ['caller.tenant'], max: 17, window: '1h' }],
		}),
		asked: tool({ approval: 'always' }),
		plain: tool({ approval: 'never' }),
	},
};

test.each([1, 2])(
	'four processes keep every promise while the secret changes and a tool is stopped (seed %i)',
	async (seed) => {
		const place = backends.settings({ newSecret: 'the next secret, of more than 32 characters' });
		const rig = new Rig(place, (clock) => backends.open(place, clock));
		rig.setRegistry(REGISTRY);
		await rig.restart();
		for (let n = 0; n < 5; n++) {
			const { approval } = await rig.deliver({ tool: 'asked', args: { n } });
			await rig.vote(approval.id);
		}
		const workers = await Promise.all(
			[1, 2, 3, 4].map(async (n) => {
				const child = fork(join(__dirname, 'gateWorker.ts'), { execArgv: ['--import', 'tsx'] });
				children.push(child);
				child.send({ place, registry: REGISTRY, now: rig.now, seed: seed * 4 + n, count: 90 });
				await once(child, 'message');
				return child;
			}),
		);
		let reports;
		const ended = Promise.all(
			workers.map(async (child) => (child.send('go'), await once(child, 'message'))[0]),
		).then((all) => (reports = all));

		const followed = [];
		const follow = async () =>
			followed.push(
				...(await rig.store.queryAudit({ cursor: followed.at(-1)?.seq, limit: 9_999 })),
			);
		const stop = (action) => () =>
			switchStop(rig.guard(), action, { scope: 'tool', name: 'plain' }, ACCOUNT);
		const steps = [stop('stop'), () => rotateSecret(rig.guard(), ACCOUNT), stop('start')];
		for (let due = 200; !reports; await follow()) {
			if (followed.length < due || steps.length === 0) continue;
			await steps.shift()();
			await follow();
			due = followed.length + 80;
		}
		await ended;
		await follow();

		const effects = reports
			.flatMap((report) => report.effects)
			.map(({ tool, args }) => `${tool} ${args.n}`);
		const answers = reports.flatMap((report) => report.answers);
		const of = (start) => effects.filter((effect) => effect.startsWith(start)).sort();
		expect([steps.length, new Set(effects).size]).toEqual([0, effects.length]);
		expect(of('capped')).toHaveLength(17);
		expect(of('asked')).toEqual([0, 1, 2, 3, 4].map((n) => `asked ${n}`));
		expect(followed.filter((row) => row.outcome === 'requested')).toHaveLength(8);
		expect(answers).toEqual(
			expect.arrayContaining(['plain stopped', 'capped limit_exceeded', 'capped duplicate']),
		);

		const [stopped, started] = followed.filter((row) => row.event === 'stop').map((row) => row.seq);
		const runs = followed.filter((row) => row.outcome === 'run');
		expect(
			runs.filter((row) => row.tool_name === 'plain' && row.seq > stopped && row.seq < started),
		).toEqual([]);
		expect(runs).toHaveLength(effects.length);
		expect(followed.filter((row) => row.event === 'validate')).toHaveLength(5 + 4 * 90);
		expect(followed.map((row) => row.seq)).toEqual(followed.map((_, n) => n + 1));
		expect(await verifyChain(rig.store)).toMatchObject({ ok: true, rows: followed.length });
	},
);

test('whatever connections do at once, the log gives an order in which they could have done it alone', async () => {
	const place = backends.settings();
	const stores = await Promise.all([1, 2, 3, 4].map(() => backends.open(place)));
	const commits = jest.spyOn(PostgresSession.prototype, 'commit');
	const name = fc.constantFrom('a', 'b', 'c', 'd');
	const step = fc.record({
		reads: name,
		counts: name,
		writes: name,
		action: fc.constantFrom('put', 'put', 'remove', 'spend', 'giveBack'),
		prefetch: fc.boolean(),
	});
	const steps = await fc.sample(step, { seed: 5, numRuns: 400 });
	const take = (store, { reads, counts, writes, action, prefetch }, n) =>
		store.transact(
			async (tx) => {
				const saw = [(await tx.get('claim', reads))?.n ?? null, Number(await tx.used(counts))];
				if (action === 'put') tx.put('claim', writes, { n });
				if (action === 'remove') tx.remove('claim', writes);
				if (action === 'spend') await tx.spend({ counter: writes, ref: reads, amount: '1' });
				if (action === 'giveBack') await tx.giveBack(writes, reads);
				tx.audit({ ...entry, details: { n, saw } });
			},
			prefetch ? { records: [{ kind: 'claim', id: reads }], counters: [counts] } : undefined,
		);
	let next = 0;
	await Promise.all(
		stores.map(async (store) => {
			for (let n; (n = next++) < steps.length;) await take(store, steps[n], n);
		}),
	);

	const rows = await stores[0].queryAudit({ limit: 999 });
	const records = new Map();
	let spends = [];
	for (const { details } of rows) {
		const { reads, counts, writes, action } = steps[details.n];
		expect(details.saw).toEqual([
			records.get(reads) ?? null,
			spends.filter((spend) => spend[0] === counts).length,
		]);
		if (action === 'put') records.set(writes, details.n);
		if (action === 'remove') records.delete(writes);
		if (action === 'spend') spends.push(writes + reads);
		if (action === 'giveBack') spends = spends.filter((spend) => spend !== writes + reads);
	}
	expect(rows).toHaveLength(400);
	expect(rows.map((row) => row.timestamp)).toEqual(rows.map((row) => row.timestamp).sort());
	expect(await Promise.all(commits.mock.results.map(({ value }) => value))).toContain(false);
});

test.each([10, 3_000_000])(
	'work of %i characters that always loses its race gets the store to itself',
	async (size) => {
		const place = backends.settings();
		const [store, rival] = [await backends.open(place), await backends.open(place)];
		const bump = async (tx) =>
			tx.put('claim', 'hot', { n: ((await tx.get('claim', 'hot'))?.n ?? 0) + 1 });
		const rivals = [];
		await store.transact(async (tx) => {
			await bump(tx);
			for (const id of ['a', 'b', 'c']) tx.put('claim', id, { text: 'x'.repeat(size / 2) });
			tx.audit(entry);
			rivals.push(rival.transact(bump));
			await Promise.race([rivals.at(-1), new Promise((resolve) => setTimeout(resolve, 300))]);
		});
		await Promise.all(rivals);
		expect(rivals.length).toBeGreaterThan(1);
		expect(await store.read('claim', 'hot')).toEqual({ n: rivals.length + 1 });
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 1 });
	},
);

test('a server whose transactions default to a stricter level loses no update', async () => {
	await runSql(backends.settings(), 'CREATE DATABASE strict');
	await runSql(
		backends.settings(),
		"ALTER DATABASE strict SET default_transaction_isolation = 'repeatable read'",
	);
	const place = backends.settings({ database: 'strict' });
	const stores = [await backends.open(place), await backends.open(place)];
	await Promise.all(
		stores.map(async (store) => {
			for (let n = 0; n < 10; n++)
				await store.transact((tx) => tx.spend({ counter: 'c', ref: 'r', amount: '1' }));
		}),
	);
	expect(await stores[0].transact((tx) => tx.used('c'))).toBe('20');
});

test('a row that was put among the pending ones by hand fails verification', async () => {
	const place = backends.settings();
	const store = await backends.open(place);
	await runSql(
		place,
		`INSERT INTO pending (time, trace, entry, seal) VALUES (1, '', '${JSON.stringify(entry)}', '')`,
	);
	await runSql(place, "CREATE USER auditor PASSWORD 'sample' IN ROLE pg_read_all_data");
	const auditor = await backends.open({ ...place, user: 'auditor', password: 'sample' });
	expect(await verifyChain(auditor)).toMatchObject({ ok: true, rows: 0 });
	await store.transact((tx) => tx.audit(entry));
	expect(await verifyChain(store)).toMatchObject({ ok: false, seq: 1 });
});

test('300 results of 84 kB are all recorded, in commits of a bounded size', async () => {
	const place = backends.settings();
	const rig = new Rig(place, (clock) => backends.open(place, clock));
	rig.setRegistry(REGISTRY);
	await rig.restart();
	const execution = rig.execution();
	const calls = Array.from({ length: 300 }, (_, n) => ({ tool: 'plain', args: { n } }));
	const allowed = await execution.check(await execution.validate(calls));
	const commits = jest.spyOn(PostgresSession.prototype, 'commit');
	const body = { text: 'A line of an order. '.repeat(4200) };
	await execution.run(allowed, { outcome: { kind: 'success', body } });
	const sizes = commits.mock.calls.map(([changes]) => JSON.stringify(changes ?? '').length);
	expect(Math.max(...sizes)).toBeLessThan(3_000_000);
	expect(await rig.store.count('claim', 'succeeded')).toBe(300);
	expect(await rig.deliver(calls[299])).toMatchObject({ duplicate: true, result: body });
});

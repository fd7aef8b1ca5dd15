import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { verifyChain } from '../../core/audit/verifyChain';
import { KINDS, useBackends } from './backends';

const backends = useBackends();
const children = [];
afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

const nextMessage = async (child) => (await once(child, 'message'))[0];

function ask(child, message) {
	child.send(message);
	return nextMessage(child);
}

async function startWorker() {
	const child = fork(join(__dirname, 'worker.ts'), { execArgv: ['--import', 'tsx'] });
	children.push(child);
	await nextMessage(child);
	return child;
}

describe.each(KINDS)('processes on one %s store', (kind) => {
	test('create it together, and share one claim, one limit and one chain', async () => {
		const place = backends.place(kind);
		const workers = await Promise.all(Array.from({ length: 4 }, startWorker));
		const exits = workers.map((child) => once(child, 'exit'));
		await Promise.all(workers.map((child) => ask(child, { task: 'race', place })));
		const results = await Promise.all(workers.map((child) => ask(child, 'go')));

		const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
		expect([total('wins'), total('spent')]).toEqual([1, 60]);
		expect(new Set(results.map((result) => result.secret)).size).toBe(1);
		expect(await verifyChain(await backends.open(place))).toMatchObject({ ok: true, rows: 120 });
		// An open store does not keep a process alive.
		expect((await Promise.all(exits)).map(([code]) => code)).toEqual([0, 0, 0, 0]);
	});

	test('a kill loses nothing that was acknowledged, and leaves nothing half written', async () => {
		const place = backends.place(kind);
		const child = await startWorker();
		let acknowledged = await ask(child, { task: 'write', place });
		child.on('message', (count) => (acknowledged = count)).kill('SIGKILL');
		await once(child, 'close');

		const store = await backends.open(place);
		const used = Number(await store.transact((tx) => tx.used('count')));
		expect(used).toBeGreaterThanOrEqual(acknowledged);
		expect(await store.read('document', 'count')).toEqual({ count: used });
		expect(await verifyChain(store)).toMatchObject({ ok: true, rows: used });
	});

	test('a process that is killed in a transaction gives up the lock', async () => {
		const place = backends.place(kind);
		const store = await backends.open(place);
		const child = await startWorker();
		await ask(child, { task: 'hold', place });

		const waiting = store
			.transact(async (tx) => {
				tx.put('claim', 'mine', {});
				return await tx.get('claim', 'held');
			})
			.then((held) => [child.killed, held]);
		await new Promise((resolve) => setTimeout(resolve, 100));
		expect(await store.read('claim', 'held')).toBeUndefined();
		child.kill('SIGKILL');
		expect(await waiting).toEqual([true, undefined]);
	});
});

test('PostgreSQL takes the lock from a frozen worker', async () => {
	const place = backends.place('postgres');
	const store = await backends.open(place);
	const child = await startWorker();
	await ask(child, { task: 'hold', place });
	child.kill('SIGSTOP');
	await store.transact((tx) => tx.put('claim', 'mine', {}));
	expect(await store.read('claim', 'held')).toBeUndefined();
});

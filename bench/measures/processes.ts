import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { verifyChain } from '../../core/audit/verifyChain';
import { delayedLink } from '../../harness/services/delayedLink';
import { startPostgres } from '../../harness/services/postgres';
import { openPostgresStore } from '../../stores/postgres/openPostgresStore';
import { compare, type Measure } from '../measure';
import type { Shift } from '../storeWorker';

const ROUND_TRIP_MS = 5;
const ROWS_A_CALL = 4;
const SHIFT_MS = 3_000;
const WARM_UP_MS = 10_000;

async function ask<Answer>(worker: ChildProcess, message: object): Promise<Answer> {
	const died = (): unknown => worker.emit('error', new Error('A worker has failed'));
	worker.once('exit', died).send(message);
	return (await once(worker, 'message').finally(() => worker.off('exit', died)))[0];
}

export async function* processes(): AsyncIterable<Measure> {
	const server = await startPostgres();
	await using stack = new AsyncDisposableStack();
	stack.defer(server.stop);
	const { port } = stack.use(await delayedLink(server, ROUND_TRIP_MS));
	const secret = 'a sample secret of more than 32 characters';
	const settings = {
		...server,
		schema: 'bench',
		tls: 'disable',
		maxConnections: 5,
		secret,
	} as const;
	const store = stack.adopt(await openPostgresStore(settings), (opened) => opened.close());
	const workers = Array.from({ length: 4 }, () =>
		stack.adopt(
			fork(join(__dirname, '../storeWorker.ts'), { execArgv: ['--import', 'tsx'] }),
			(worker) => void worker.kill(),
		),
	);
	await Promise.all(workers.map((worker) => ask(worker, { ...settings, port })));

	let ended = 0;
	const rate = async (count: number, shift: Shift): Promise<number> => {
		const reports = await Promise.all(
			workers
				.slice(0, count)
				.map((worker) => ask<{ calls: number; perSecond: number }>(worker, shift)),
		);
		for (const { calls } of reports) ended += calls;
		return reports.reduce((sum, { perSecond }) => sum + perSecond, 0);
	};
	await rate(4, { ms: WARM_UP_MS, sharedLimit: false });
	for (const sharedLimit of [false, true]) {
		const shift = { ms: SHIFT_MS, sharedLimit };
		yield await compare({
			name: `Four processes against one, on PostgreSQL with ${ROUND_TRIP_MS} ms round trips${sharedLimit ? ', all under one limit' : ''}`,
			target: { atLeast: sharedLimit ? 2 : 3 },
			subject: () => rate(4, shift),
			against: () => rate(1, shift),
			unit: 'calls a second',
			rounds: 7,
		});
	}
	const { ok, rows } = await verifyChain(store);
	if (!ok || rows !== ended * ROWS_A_CALL) throw new Error('The log does not hold every call');
}

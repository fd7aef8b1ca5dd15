import { monitorEventLoopDelay } from 'node:perf_hooks';
import { exportAudit } from '../../core/audit/exportAudit';
import { verifyChain } from '../../core/audit/verifyChain';
import type { Store } from '../../core/model/store';
import { placeOrders } from '../chain';
import { compare, milliseconds, perSecond, type Measure } from '../measure';
import { orderRegistry } from '../orderExample';
import { newStore, STORE_KINDS } from '../stores';

const ROWS_A_CALL = 4;
const CALLS_A_TRACE = 5;
const registry = orderRegistry();

interface Filled {
	store: Store;
	traces: string[];
}

type Job = (filled: Filled) => Promise<unknown>;

/** Fills the store through the gates, so that it holds claims and sessions as well as the log. */
async function fill(store: Store, rows: number): Promise<Filled> {
	const traces: string[] = [];
	await perSecond(rows / ROWS_A_CALL / CALLS_A_TRACE, 50, async () => {
		const [call] = await placeOrders(store, registry, CALLS_A_TRACE);
		traces.push(call.caller.traceId);
	});
	return { store, traces };
}

async function findTrace({ store, traces }: Filled): Promise<void> {
	const where = { trace_id: traces[Math.floor(Math.random() * traces.length)] };
	const found = await store.queryAudit({ where, limit: 100 });
	if (found.length !== ROWS_A_CALL * CALLS_A_TRACE) throw new Error('The trace is incomplete');
}

/** The share of the job that its longest stall took: 1 if it never lets other work run. */
async function longestStall(name: string, job: () => Promise<unknown>): Promise<Measure> {
	const delays = monitorEventLoopDelay({ resolution: 1 });
	delays.enable();
	const took = await milliseconds(job);
	await new Promise((resolve) => setTimeout(resolve, 5));
	delays.disable();
	const stall = delays.count > 10 ? delays.max / 1e6 : took;
	const detail = `${stall.toFixed(0)} against ${took.toFixed(0)} ms`;
	return { name, value: stall / took, unit: '×', target: { atMost: 0.02 }, detail };
}

async function readWholeLog(store: Store): Promise<void> {
	if (!(await verifyChain(store)).ok) throw new Error('The chain does not verify');
	for await (const piece of exportAudit(store, {}, 'jsonl')) Buffer.byteLength(piece);
}

export async function* rows(): AsyncIterable<Measure> {
	for (const kind of STORE_KINDS) {
		await using full = await newStore(kind);
		await using fresh = await newStore(kind);
		const [large, small] = [await fill(full.store, 1_000_000), await fill(fresh.store, 1000)];
		const ratio = (name: string, times: number, job: Job): Promise<Measure> => {
			const each = (filled: Filled) => async (): Promise<number> =>
				1000 / (await perSecond(times, 1, () => job(filled)));
			return compare({
				name: `${name} with 1,000,000 rows, against 1,000 (${kind})`,
				target: { atMost: 1.5 },
				subject: each(large),
				against: each(small),
				unit: 'ms',
				rounds: 21,
			});
		};
		yield await ratio('A query by trace', 100, findTrace);
		const name = `Longest stall in verifying and exporting them, against the whole (${kind})`;
		yield await longestStall(name, () => readWholeLog(large.store));
		// The small store is always in memory. This tells the disk's share from the index's.
		yield await ratio('A query by trace, once the whole log has been read,', 100, findTrace);
		yield await ratio('A call', 10, ({ store }) => placeOrders(store, registry));
	}
}

import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { indexCalls } from '../../core/operations/indexCalls';
import { openEmbeddedStore } from '../../stores/sqlite/openEmbeddedStore';
import { DATABASE_FILE } from '../../stores/sqlite/openFolder';
import type { Measure } from '../measure';
import { oneCall } from '../oneCall';

const CALLS = 2000;

export async function* storeGrowth(): AsyncIterable<Measure> {
	const folder = await mkdtemp(join(tmpdir(), 'tool-guard-bench-'));
	let sent = 0;
	/** Closing the store moves its journal into the file. */
	async function bytesAfter(calls: number): Promise<number> {
		const store = await openEmbeddedStore(folder);
		for (let i = 0; i < calls; i++) await oneCall(store, { args: { text: `Order ${++sent}` } });
		await indexCalls(store);
		await store.close();
		return (await stat(join(folder, DATABASE_FILE))).size;
	}
	try {
		const [before, after] = [await bytesAfter(100), await bytesAfter(CALLS)];
		yield {
			name: "The store's growth for a small call",
			value: (after - before) / CALLS / 1000,
			unit: ' kB',
			target: { atMost: 2 },
			detail: `${((after - before) / 1e6).toFixed(1)} MB for ${CALLS} calls`,
		};
	} finally {
		await rm(folder, { recursive: true });
	}
}

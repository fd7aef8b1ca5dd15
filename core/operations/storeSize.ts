import type { Store } from '../model/store';
import { DAY_MS } from './callCounts';

interface Reading {
	at: number;
	bytes: number;
}

export interface StoreSize {
	bytes: number;
	/** Since the oldest reading of the last month. Absent until one is a day old. */
	growth?: { bytesADay: number; since: number };
}

const ID = 'sizes';
const KEPT_MS = 31 * DAY_MS;

/** The store's size now. It keeps one reading a day, to compare with. */
export async function measureStore(store: Store, now = Date.now()): Promise<StoreSize> {
	const bytes = await store.size();
	const stored = (await store.read('position', ID)) as { readings: Reading[] } | undefined;
	const readings = stored?.readings.filter(({ at }) => at <= now && now - at < KEPT_MS) ?? [];
	if (now - (readings.at(-1)?.at ?? -Infinity) >= DAY_MS) {
		const next = { readings: [...readings, { at: now, bytes }] };
		await store.transact((tx) => tx.put('position', ID, next));
	}
	const [first] = readings;
	if (!first || now - first.at < DAY_MS) return { bytes };
	const bytesADay = ((bytes - first.bytes) * DAY_MS) / (now - first.at);
	return { bytes, growth: { bytesADay, since: first.at } };
}

import { setImmediate } from 'node:timers/promises';
import type { RecordQuery, Store } from '../model/store';

const PAGE_SIZE = 200;

/** Every matching claim or approval, a page in memory at a time. */
export async function* listAll<Stored extends { id: string } | { key: string }>(
	store: Store,
	query: Omit<RecordQuery, 'limit'>,
): AsyncGenerator<Stored> {
	for (let { cursor } = query; ;) {
		const page = await store.list<Stored>({ ...query, cursor, limit: PAGE_SIZE });
		yield* page;
		if (page.length < PAGE_SIZE) return;
		const last = page[PAGE_SIZE - 1];
		cursor = 'id' in last ? last.id : last.key;
		await setImmediate();
	}
}

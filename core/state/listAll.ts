import { setImmediate } from 'node:timers/promises';
import type { RecordKind, RecordQuery, Records, Store } from '../model/store';

const PAGE_SIZE = 200;

/** The kinds whose records hold their own id, by which the next page is found. */
export type Listable = {
	[Kind in RecordKind]: Records[Kind] extends { id: string } | { key: string } ? Kind : never;
}[RecordKind];

/** Every matching record, a page in memory at a time. */
export async function* listAll<Kind extends Listable>(
	store: Store,
	query: Omit<RecordQuery<Kind>, 'limit'>,
): AsyncGenerator<Records[Kind]> {
	for (let { cursor } = query; ;) {
		const page = await store.list({ ...query, cursor, limit: PAGE_SIZE });
		yield* page;
		if (page.length < PAGE_SIZE) return;
		const last = page[PAGE_SIZE - 1] as { id: string } | { key: string };
		cursor = 'id' in last ? last.id : last.key;
		await setImmediate();
	}
}

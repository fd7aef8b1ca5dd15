import { StoreError } from '../base/errors';
import { RecentCache } from '../base/recentCache';
import type { Store } from '../model/store';

/**
 * Registries and policy forms are kept in the store by their hash. A later gate finds them there on
 * any worker and after any restart, and an auditor finds the rules that were in force.
 */
const known = new WeakMap<Store, RecentCache<string, object>>();

function cacheOf(store: Store): RecentCache<string, object> {
	if (!known.has(store)) known.set(store, new RecentCache(64));
	return known.get(store)!;
}

export async function saveDocument(store: Store, hash: string, document: object): Promise<void> {
	if (cacheOf(store).get(hash)) return;
	await store.transact(async (tx) => {
		if (!(await tx.get('document', hash))) tx.put('document', hash, document);
	});
	cacheOf(store).set(hash, document);
}

export async function loadDocument<Document extends object>(
	store: Store,
	hash: string,
): Promise<Document> {
	const document = cacheOf(store).get(hash) ?? (await store.read<object>('document', hash));
	if (!document) throw new StoreError('The store has lost the rules that this call was made under');
	return cacheOf(store).set(hash, document) as Document;
}

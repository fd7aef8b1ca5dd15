import { StoreError } from '../base/errors';
import { RecentCache } from '../base/recentCache';
import type { Store } from '../model/store';

/**
 * Registries and policy forms are kept in the store by their hash. A later gate finds them there on
 * any worker and after any restart, and an auditor finds the rules that were in force.
 */
const known = new WeakMap<Store, RecentCache<string, { document: object; usedAt?: number }>>();
const NOTE_USE_EVERY_MS = 3_600_000;

/** When a call was last validated under a document. One of store format 1 has no time. */
export interface DocumentUse {
	id: string;
	usedAt?: number;
}

declare module '../model/store' {
	interface Records {
		document: object;
		documentUse: DocumentUse;
	}
}

function cacheOf(store: Store): RecentCache<string, { document: object; usedAt?: number }> {
	if (!known.has(store)) known.set(store, new RecentCache(64));
	return known.get(store)!;
}

/** After a document was removed, or the store replaced, each must be saved again. */
export function dropKnownDocuments(store: Store): void {
	known.delete(store);
}

export async function saveDocument(store: Store, hash: string, document: object): Promise<void> {
	const usedAt = Date.now();
	if (Math.abs(usedAt - (cacheOf(store).get(hash)?.usedAt ?? 0)) < NOTE_USE_EVERY_MS) return;
	await store.transact(async (tx) => {
		if (!(await tx.get('documentUse', hash))) tx.put('document', hash, document);
		tx.put('documentUse', hash, { id: hash, usedAt: tx.now } satisfies DocumentUse);
	});
	cacheOf(store).set(hash, { document, usedAt });
}

export async function loadDocument<Document extends object>(
	store: Store,
	hash: string,
): Promise<Document> {
	const cached = cacheOf(store).get(hash);
	if (cached) return cached.document as Document;
	const document = await store.read('document', hash);
	if (!document) throw new StoreError('The store has lost the rules that this call was made under');
	return cacheOf(store).set(hash, { document }).document as Document;
}

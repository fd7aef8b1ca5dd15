import type { Store } from '../model/store';
import { dropKnownDocuments, type DocumentUse } from '../state/documents';
import { listAll } from '../state/listAll';
import { DAY_MS } from './callCounts';

/** A call may wait between two gates, where no record names its rules, and add rows afterwards. */
const KEPT_AFTER_USE_MS = 30 * DAY_MS;
const AT_ONCE = 100;

async function* namedDocuments(store: Store): AsyncGenerator<string[]> {
	for await (const claim of listAll(store, { kind: 'claim' })) yield [claim.registryHash];
	for (const kind of ['approval', 'heldResult'] as const) {
		for await (const { call } of listAll(store, { kind })) {
			yield [call.registry.hash, ...call.additions];
		}
	}
	for await (const { recorded, additions = [] } of listAll(store, { kind: 'case' })) {
		yield [recorded.registry, ...additions];
	}
}

/** Removes the registries and policy forms that no row and no record is left of. Gives how many. */
export async function forgetDocuments(store: Store): Promise<number> {
	const [oldest] = await store.queryAudit({ limit: 1 });
	const now = await store.transact((tx) => tx.now);
	const before = Math.min(now, oldest ? Date.parse(oldest.timestamp) : now) - KEPT_AFTER_USE_MS;
	const isOld = ({ usedAt }: DocumentUse): boolean => usedAt === undefined || usedAt < before;
	const unused = new Set<string>();
	for await (const use of listAll(store, { kind: 'documentUse' })) {
		if (isOld(use)) unused.add(use.id);
	}
	if (unused.size === 0) return 0;
	for await (const names of namedDocuments(store)) for (const name of names) unused.delete(name);

	let removed = 0;
	for (const ids = [...unused]; ids.length > 0;) {
		const some = ids.splice(0, AT_ONCE);
		removed += await store.transact(
			async (tx) => {
				let count = 0;
				for (const id of some) {
					const use = await tx.get('documentUse', id);
					if (!use || !isOld(use)) continue;
					if (use.usedAt === undefined) {
						tx.put('documentUse', id, { id, usedAt: tx.now });
						continue;
					}
					tx.remove('document', id);
					tx.remove('documentUse', id);
					count++;
				}
				return count;
			},
			{ records: some.map((id) => ({ kind: 'documentUse', id })) },
		);
	}
	dropKnownDocuments(store);
	return removed;
}

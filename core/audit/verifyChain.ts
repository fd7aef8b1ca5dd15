import type { Store } from '../model/store';
import { auditPages } from './auditPages';
import { ChainWalk, type Verification } from './chainWalk';
import type { AuditHead } from '../model/auditRow';

/**
 * Checks every row that retention has kept, or those up to `through`. `expectedHead` is a head that
 * was exported earlier.
 */
export async function verifyChain(
	store: Store,
	expectedHead?: AuditHead,
	through = Infinity,
): Promise<Verification> {
	const { head, anchor } = await store.auditBounds();
	const walk = new ChainWalk(store, anchor, expectedHead);
	let failure = walk.moveTo(anchor);
	if (failure) return failure;

	// Retention may run meanwhile, and rows that it removed are not missing.
	const skipRemoved = async (): Promise<Verification | undefined> => {
		const latest = (await store.auditBounds()).anchor;
		return latest.seq > walk.position.seq ? walk.moveTo(latest) : undefined;
	};
	for await (const rows of auditPages(store, { cursor: anchor.seq })) {
		for (const row of rows) {
			if (row.seq > walk.position.seq + 1) failure = await skipRemoved();
			if (row.seq > walk.position.seq) failure ??= walk.step(row);
			if (failure) return failure;
			if (walk.position.seq >= through) return walk.finish();
			// A newer row may be under a newer secret than the walk knows.
			if (row.seq === head.seq) return walk.finish(head);
		}
	}
	return (await skipRemoved()) ?? walk.finish(head);
}

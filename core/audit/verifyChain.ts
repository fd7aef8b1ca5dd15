import type { Store } from '../model/store';
import { auditPages } from './auditPages';
import { ChainWalk, type Verification } from './chainWalk';
import type { AuditHead } from '../model/auditRow';

/**
 * Checks every row that retention has kept, or those up to `through`. `expectedHead` is a head that
 * was exported earlier, and `from` a row that has passed before.
 */
export async function verifyChain(
	store: Store,
	expectedHead?: AuditHead,
	through = Infinity,
	from?: AuditHead,
): Promise<Verification> {
	const { head, anchor } = await store.auditBounds();
	const start = from ?? anchor;
	const walk = new ChainWalk(store, start, expectedHead);
	let failure = walk.moveTo(start);
	if (failure) return failure;

	// Retention may run meanwhile, and rows that it removed are not missing.
	const skipRemoved = async (): Promise<Verification | undefined> => {
		const latest = (await store.auditBounds()).anchor;
		return latest.seq > walk.position.seq ? walk.moveTo(latest) : undefined;
	};
	for await (const rows of auditPages(store, { cursor: start.seq })) {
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

import { StoreError, type AuditHead, type Store } from '../core';
import { auditEntry, CHAIN_START, verifyChain, type Chain } from '../core/operations';
import { doubtedMs } from './clockLeaps';
import type { CommitQueue } from './commitQueue';
import type { Meta } from './meta';

const TRIM_STEP = 2_000;
const ALONE = { alone: true };

/** An anchor that retention did not seal counts for nothing, so the rows behind it are missed. */
export function anchorOf(meta: Meta, chain: Chain): AuditHead {
	const anchor = { seq: meta.anchor_seq, mac: meta.anchor_mac };
	return anchor.seq > 0 && meta.anchor_seal === chain.sealAnchor(anchor) ? anchor : CHAIN_START;
}

/** Rows from a clock that was ahead do not hold back the old ones after them. */
async function lastOlderThan(store: Store, time: number, now: number): Promise<AuditHead> {
	const { head, anchor } = await store.auditBounds();
	const [firstKept] = await store.queryAudit({ from: time, to: now + 1, limit: 1 });
	const cursor = firstKept?.seq ?? head.seq + 1;
	const [{ seq, mac } = anchor] = await store.queryAudit({
		cursor,
		to: time,
		newestFirst: true,
		limit: 1,
	});
	return { seq, mac };
}

/** Removing a damaged row would leave a log that verifies, and no sign of the damage. */
async function refuseDamage(store: Store, through: AuditHead): Promise<void> {
	const found = await verifyChain(store, through, through.seq);
	if (found.ok) return;
	const details = { damagedRow: found.seq, problem: found.problem };
	await store.transact((tx) =>
		tx.audit(auditEntry({ event: 'retention', outcome: 'damaged', details })),
	);
	throw new StoreError(
		`Audit row ${found.seq} fails verification, so no rows were removed. ${found.problem} Put the row back as a backup has it.`,
	);
}

async function trim(queue: CommitQueue, through: number): Promise<void> {
	for (let more = true; more;) {
		more = await queue.run(async ({ group }) => {
			const [oldest] = await group.all<{ seq: number }>(
				'SELECT seq FROM @audit ORDER BY seq LIMIT 1',
				[],
			);
			if (!oldest || oldest.seq > through) return false;
			group.upkeep.trimLogTo = Math.min(through, oldest.seq + TRIM_STEP);
			return true;
		}, ALONE);
	}
}

export async function pruneLog(
	store: Store,
	queue: CommitQueue,
	olderThan: number,
): Promise<number> {
	const before = await store.auditBounds();
	const [doubted, now] = await queue.run(async (tx) => [await doubtedMs(tx), tx.now]);
	const time = olderThan - doubted;
	const anchor = await lastOlderThan(store, time, now);
	if (anchor.seq > before.anchor.seq) await refuseDamage(store, anchor);
	// The anchor and its row commit first. Rows behind it are out of sight, and go in short steps.
	const rows = await queue.run((tx) => {
		const { upkeep, session, chain } = tx.group;
		const count = anchor.seq - anchorOf(session.meta, chain).seq;
		if (count <= 0) return 0;
		const details = { rows: count, through: anchor.seq, before: new Date(time).toISOString() };
		tx.audit(auditEntry({ event: 'retention', outcome: 'pruned', details }));
		upkeep.meta = {
			anchor_seq: anchor.seq,
			anchor_mac: anchor.mac,
			anchor_seal: chain.sealAnchor(anchor),
		};
		return count;
	}, ALONE);
	await trim(queue, anchor.seq);
	return rows;
}

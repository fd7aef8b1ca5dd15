import { readApproval } from '../approvals/approval';
import { readClaim } from '../claims/claim';
import type { Store } from '../model/store';
import { decideEach } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { indexCalls } from './indexCalls';
import { measureStore } from './storeSize';

const BATCH = 200;
const SWEEP_EVERY_MS = 2_000;
const INDEX_FOR_MS = 100;
const PRUNE_EVERY_MS = 3_600_000;

/** Records the leases that ran out and the requests that expired while nobody was looking. */
export async function sweep(guard: GuardContext): Promise<void> {
	const { store } = guard;
	for (let more = true; more;) {
		const claims = await store.list({ kind: 'claim', due: true, limit: BATCH });
		const approvals = await store.list({ kind: 'approval', due: true, limit: BATCH });
		await decideEach(guard, claims, (txn, { key }) => readClaim(txn, key));
		await decideEach(guard, approvals, (txn, { id }) => readApproval(txn, id));
		more = claims.length === BATCH || approvals.length === BATCH;
	}
}

const lastRuns = new WeakMap<Store, { sweptAt: number; prunedAt: number }>();

/** Housekeeping that rides on ordinary use. No decision depends on it: each read checks the time. */
export async function tidyUp(guard: GuardContext): Promise<void> {
	const now = performance.now();
	const { sweptAt, prunedAt } = lastRuns.get(guard.store) ?? {
		sweptAt: -Infinity,
		prunedAt: -Infinity,
	};
	if (now - sweptAt < SWEEP_EVERY_MS) return;
	const prune = now - prunedAt >= PRUNE_EVERY_MS;
	lastRuns.set(guard.store, { sweptAt: now, prunedAt: prune ? now : prunedAt });
	await sweep(guard);
	await indexCalls(guard.store, INDEX_FOR_MS);
	if (!prune) return;
	await guard.store.prune();
	await measureStore(guard.store);
}

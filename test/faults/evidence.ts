import { auditRows } from '../../core/audit/auditPages';
import type { Verification } from '../../core/audit/chainWalk';
import type { AuditRow } from '../../core/audit/types';
import { verifyChain } from '../../core/audit/verifyChain';
import type { Claim } from '../../core/execution/claim';
import { listAll } from '../../core/ledger/listAll';
import type { Store } from '../../core/store';
import type { Effect, Order } from '../../demo/standIns/shop/shopData';
import type { ShopRequest } from '../../demo/standIns/shop/startShop';
import type { Consent, Decision } from './approver';
import type { Scene } from './plan';
import type { Aimed } from './strikes';
import type { Reply } from './traffic';

export interface Stored {
	claims: Claim[];
	rows: AuditRow[];
	/** The total of each counter that a claim names. */
	counters: Map<string, string>;
	chain: Verification;
}

/** All that a campaign leaves behind: what the store says, and what everyone else saw. */
export interface Evidence extends Stored {
	scenes: Scene[];
	replies: Reply[];
	consents: Map<string, Consent>;
	decisions: Decision[];
	orders: Map<string, Order>;
	ledger: Effect[];
	shopRequests: ShopRequest[];
	/** Absent if nothing was to be struck. */
	aimed?: Aimed;
	hasDatabase: boolean;
}

export async function readStore(store: Store): Promise<Stored> {
	const stored: Stored = {
		claims: [],
		rows: [],
		counters: new Map(),
		chain: await verifyChain(store),
	};
	for await (const claim of listAll<Claim>(store, { kind: 'claim' })) stored.claims.push(claim);
	for await (const row of auditRows(store, {})) stored.rows.push(row);
	await store.transact(async (tx) => {
		for (const { counter } of stored.claims.flatMap(({ spends }) => spends)) {
			stored.counters.set(counter, await tx.used(counter));
		}
	});
	return stored;
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => unknown): Map<unknown, Item[]> {
	const groups = new Map<unknown, Item[]>();
	for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
	return groups;
}

import type { Approval } from '../../core/approvals/approval';
import { auditRows } from '../../core/audit/auditPages';
import type { Verification } from '../../core/audit/chainWalk';
import type { AuditRow } from '../../core/model/auditRow';
import { verifyChain } from '../../core/audit/verifyChain';
import type { Claim } from '../../core/claims/claim';
import { listAll } from '../../core/state/listAll';
import type { Store } from '../../core/model/store';
import type { Effect, Order } from '../../harness/standIns/shop/shopData';
import type { ShopRequest } from '../../harness/standIns/shop/startShop';
import type { Consent, Decision } from './approver';
import type { Interruption } from './disturbances';
import type { Flow, Scene } from './plan';
import type { Aimed } from './strikes';
import type { Reply } from './traffic';

/** The store and the shop's ledger at one moment. */
export interface Books {
	ledger: Effect[];
	claims: Claim[];
	approvals: Approval[];
	rows: AuditRow[];
	/** The total of each counter that a claim names. */
	counters: Map<string, string>;
	chain: Verification;
}

/** All that a campaign leaves behind: what the store says, and what everyone else saw. */
export interface Evidence extends Books {
	scenes: Scene[];
	replies: Reply[];
	consents: Map<string, Consent>;
	decisions: Decision[];
	orders: Map<string, Order>;
	shopRequests: ShopRequest[];
	/** Absent if nothing was to be struck. */
	aimed?: Aimed;
	executions: number;
	flows: Flow[];
	interruptions: Interruption[];
	switchedOff: string[];
	retries: string[];
	hasDatabase: boolean;
}

async function readBooks(store: Store, ledger: Effect[]): Promise<Books> {
	const books: Books = {
		ledger: [...ledger],
		claims: [],
		approvals: [],
		rows: [],
		counters: new Map(),
		chain: await verifyChain(store),
	};
	for await (const claim of listAll(store, { kind: 'claim' })) books.claims.push(claim);
	for await (const one of listAll(store, { kind: 'approval' })) books.approvals.push(one);
	for await (const row of auditRows(store, {})) books.rows.push(row);
	await store.transact(async (tx) => {
		for (const { counter } of books.claims.flatMap(({ spends }) => spends)) {
			books.counters.set(counter, await tx.used(counter));
		}
	});
	return books;
}

/** Nothing while a call is under way or in doubt: its payment would look like a lost record. */
export async function readAtRest(store: Store, ledger: Effect[]): Promise<Books | undefined> {
	const lastRow = async (): Promise<number> => (await store.auditBounds()).head.seq;
	const before = await lastRow();
	const books = await readBooks(store, ledger);
	const isOpen = books.claims.some(({ state }) => state === 'running' || state === 'unknown');
	return isOpen || (await lastRow()) !== before ? undefined : books;
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => unknown): Map<unknown, Item[]> {
	const groups = new Map<unknown, Item[]>();
	for (const item of items) {
		if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
	}
	return groups;
}

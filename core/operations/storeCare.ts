import { upgradeRecords } from '../identity/upgradeRecords';
import type { AuditEntry } from '../model/auditRow';
import type { Transaction } from '../model/store';
import { DecisionTransaction } from '../state/decisionTransaction';
import { dropKnownDocuments } from '../state/documents';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { DAY_MS } from './callCounts';
import { recordAction, type Account } from './operatorRow';

/** How long an execution may wait on a node of its own, and still come back with an old seal. */
const OLD_SEALS_MS = 30 * DAY_MS;

function note(
	guard: GuardContext,
	tx: Transaction,
	fields: Pick<AuditEntry, 'outcome' | 'details'>,
	account: Account,
): void {
	recordAction(new DecisionTransaction(guard, tx), { event: 'store', ...fields }, account);
}

/** Lets calls run again on a store that was lost, or is an older copy. Gives what was wrong, if anything. */
export async function carryOn(guard: GuardContext, account: Account): Promise<string | undefined> {
	dropKnownDocuments(guard.store);
	const ended = await guard.store.carryOn((tx, doubt) =>
		note(guard, tx, { outcome: 'carried_on', details: { doubt } }, account),
	);
	await upgradeRecords(guard.store);
	return ended;
}

/** Gives the time until which the old secret's seals are still taken. */
export async function rotateSecret(guard: GuardContext, account: Account): Promise<number> {
	const { store } = guard;
	let lastExpiry = 0;
	for await (const { expiresAt } of listAll(store, {
		kind: 'approval',
		state: 'pending',
	})) {
		lastExpiry = Math.max(lastExpiry, expiresAt);
	}
	await store.changeSecret(
		(now) => Math.max(now + OLD_SEALS_MS, lastExpiry + DAY_MS),
		(tx) => note(guard, tx, { outcome: 'secret_changed', details: {} }, account),
	);
	return store.retired.at(-1)!.sealsUntil;
}

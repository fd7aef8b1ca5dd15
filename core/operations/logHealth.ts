import type { Verification } from '../audit/chainWalk';
import { verifyChain } from '../audit/verifyChain';
import type { AuditHead } from '../model/auditRow';
import type { Store } from '../model/store';

/** What is known of whether the log verifies, whoever checked it. */
export interface LogHealth {
	/** It stands until the whole log passes. */
	damage?: { problem: string; at: number };
	/** When the whole log last passed. */
	passed?: { rows: number; at: number };
	/** Where the round through the log stands. */
	checked?: AuditHead;
}

const ID = 'logHealth';
const ROWS_AT_ONCE = 500;

export async function logHealth(store: Store): Promise<LogHealth> {
	return (await store.read('position', ID)) ?? {};
}

async function note(store: Store, change: (now: number) => LogHealth): Promise<void> {
	await store.transact(async (tx) =>
		tx.put('position', ID, { ...(await tx.get('position', ID)), ...change(tx.now) }),
	);
}

export async function noteDamage(store: Store, problem: string): Promise<void> {
	await note(store, (at) => ({ damage: { problem, at }, passed: undefined }));
}

/** Verifies the whole log, and has the console say how that went. */
export async function verifyLog(store: Store, expectedHead?: AuditHead): Promise<Verification> {
	const found = await verifyChain(store, expectedHead);
	// A write to a store that has been cut short would stop all calls until Carry On, and its rows may yet be put back.
	if (!found.ok && found.seq > (await store.auditBounds()).head.seq) return found;
	const noted = found.ok
		? note(store, (at) => ({ damage: undefined, passed: { rows: found.rows, at } }))
		: noteDamage(store, found.problem);
	// The answer stands in a store that takes no writes, as one that is in doubt or an auditor's copy.
	await noted.catch(() => {});
	return found;
}

/** Checks the next stretch of the log, and starts over after its end. */
export async function checkMoreOfLog(store: Store): Promise<void> {
	const { damage, checked } = await logHealth(store);
	if (damage) return;
	const { head, anchor } = await store.auditBounds();
	const from = checked && checked.seq > anchor.seq ? checked : anchor;
	const found = await verifyChain(store, undefined, from.seq + ROWS_AT_ONCE, from);
	if (!found.ok) return await noteDamage(store, found.problem);
	const next = found.head.seq < head.seq ? found.head : undefined;
	if (next || checked) await note(store, () => ({ checked: next }));
}

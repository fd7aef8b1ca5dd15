import { randomUUID } from 'node:crypto';
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store, Transaction } from '../model/store';
import type { GuardContext } from '../state/guardContext';
import { Lines } from './lines';

declare module '../model/store' {
	interface Records {
		/** Which process's call has a record to itself. It renews `until` for as long as it lives. */
		turn: { holder: string; until: number };
	}
}

/** How long a holder that has crashed keeps others waiting. */
export const TURN_LEASE_MS = 15_000;
/** A call's tool may lead to another call on the same record, which would wait for ever. */
const PATIENCE_MS = 120_000;
const POLL_MS = 25;
const LOOK_UP_MS = 250;

const linesOf = new WeakMap<Store, Lines>();

async function hold(tx: Transaction, names: string[], holder: string): Promise<boolean> {
	for (const name of names) {
		const turn = await tx.get('turn', name);
		if (turn && turn.holder !== holder && tx.now < turn.until) return false;
	}
	const until = tx.now + TURN_LEASE_MS;
	for (const name of names) tx.put('turn', name, { holder, until }, { pruneAt: until });
	return true;
}

/** Keeps other processes off these records. Gives the way to let them on again. */
async function leaseFromStore(
	store: Store,
	names: string[],
	mayWait: () => boolean,
): Promise<(() => Promise<void>) | undefined> {
	const holder = randomUUID();
	const prefetch = { records: names.map((id) => ({ kind: 'turn', id }) as const) };
	const take = (): Promise<boolean> => store.transact((tx) => hold(tx, names, holder), prefetch);
	while (!(await take())) {
		if (!mayWait()) return undefined;
		await sleep(POLL_MS * (0.5 + Math.random()));
	}
	// If the store is down, the call's own next step fails, and the lease runs out by itself.
	let renewed: Promise<unknown> | undefined;
	const renewing = setInterval(() => (renewed = take().catch(() => false)), TURN_LEASE_MS / 3);
	return async () => {
		clearInterval(renewing);
		await renewed;
		await store
			.transact(async (tx) => {
				for (const name of names)
					if ((await tx.get('turn', name))?.holder === holder) tx.remove('turn', name);
			}, prefetch)
			.catch(() => undefined);
	};
}

/**
 * Runs `work` while no other call, in any execution or worker, has one of these records. Gives
 * false, with nothing run, if its turn did not come in time or its execution was stopped.
 */
export async function withRecords(
	{ store, isCancelled }: GuardContext,
	names: string[],
	work: () => Promise<void>,
): Promise<boolean> {
	if (names.length === 0) return await work().then(() => true);
	if (!linesOf.has(store)) linesOf.set(store, new Lines());
	const deadline = performance.now() + PATIENCE_MS;
	const mayWait = (): boolean => performance.now() < deadline && !isCancelled?.();
	const { turn, leave } = linesOf.get(store)!.join(names);
	let release: (() => Promise<void>) | undefined;
	try {
		const hasCome = turn.then(() => true);
		while (!(await Promise.race([hasCome, sleep(LOOK_UP_MS, false, { ref: false })])))
			if (!mayWait()) return false;
		// Only one process runs calls on the embedded store.
		release =
			store.kind === 'embedded' ? async () => {} : await leaseFromStore(store, names, mayWait);
		if (release) await work();
		return release !== undefined;
	} finally {
		await release?.();
		leave();
	}
}

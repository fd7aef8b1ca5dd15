import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../base/json';
import type { Store, Transaction } from '../model/store';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { DAY_MS } from './callCounts';

/** Events that a trigger handed to an execution, which has not succeeded. */
export interface UnsentEvents {
	id: string;
	trigger: string;
	/** Without what can be erased. That is read again when they are offered again. */
	events: JsonObject[];
	failures: number;
	since: number;
	offerAt: number;
	/** The execution that has them now. */
	takenBy?: string;
}

declare module '../model/store' {
	interface Records {
		unsentEvents: UnsentEvents;
	}
}

const TRIED_FOR_MS = 3 * DAY_MS;
/** After this long, an execution that has ended without a word was lost with its process. */
const TAKEN_FOR_MS = 300_000;
const ROWS_AT_ONCE = 250;

const isRow = (event: JsonObject): boolean => !('summary' in event);

function save(tx: Transaction, unsent: UnsentEvents): void {
	tx.put('unsentEvents', unsent.id, unsent, {
		owner: unsent.trigger,
		state: unsent.failures > 0 ? 'failed' : undefined,
		pruneAt: unsent.since + TRIED_FOR_MS,
	});
}

/** Keeps the events until `settleEvents` says that they are sent. `id` is given if they were kept before. */
export async function holdEvents(
	{ store, executionId }: GuardContext,
	trigger: string,
	given: JsonObject[],
	id: string = randomUUID(),
): Promise<string> {
	const events = given.map((event): JsonObject =>
		isRow(event) ? { seq: event.seq } : { ...event, user: '' },
	);
	await store.transact(async (tx) => {
		const { failures = 0, since = tx.now } = (await tx.get('unsentEvents', id)) ?? {};
		const offerAt = tx.now + TAKEN_FOR_MS;
		save(tx, { id, trigger, events, failures, since, offerAt, takenBy: executionId });
	});
	return id;
}

/** After a failure they are offered at the next poll, and then after 1, 3, 7, 15 minutes and so on. */
export async function settleEvents(store: Store, id: string, areSent: boolean): Promise<void> {
	const otherId = randomUUID();
	await store.transact(async (tx) => {
		const held = await tx.get('unsentEvents', id);
		if (!held || areSent) return tx.remove('unsentEvents', id);
		const { events, failures } = held;
		const offerAt = tx.now + (2 ** failures - 1) * 60_000;
		const failed = { ...held, failures: failures + 1, offerAt, takenBy: undefined };
		// One alert that can never be sent must not hold back the rest. Rows go as one batch.
		const half = failures > 0 && !isRow(events[0]) ? Math.ceil(events.length / 2) : Infinity;
		save(tx, { ...failed, events: events.slice(0, half) });
		if (half < events.length) save(tx, { ...failed, id: otherId, events: events.slice(half) });
	});
}

/** Leaves out a request that no longer waits, and a row that retention has removed. */
async function readAgain(store: Store, events: JsonObject[]): Promise<JsonObject[]> {
	const whole: JsonObject[] = [];
	for (let from = 0; from < events.length; from += ROWS_AT_ONCE) {
		const some = events.slice(from, from + ROWS_AT_ONCE);
		const rows = await store.auditRowsAt(some.map(({ seq }) => Number(seq ?? 0)));
		for (const event of some) {
			const row = rows.find(({ seq }) => seq === event.seq);
			if (isRow(event)) {
				if (row) whole.push(row as unknown as JsonObject);
			} else if (event.approvalId) {
				const approval = await store.read('approval', String(event.approvalId));
				if (approval?.state === 'pending')
					whole.push({ ...event, user: approval.call.caller.user });
			} else whole.push({ ...event, user: 'tool' in event ? (row?.acting_user ?? '') : '' });
		}
	}
	return whole;
}

/** The trigger's unsent events that have waited longest for another try, if any are due. */
export async function eventsToOfferAgain(
	{ store, hasEnded }: GuardContext,
	trigger: string,
	now: number,
): Promise<Pick<UnsentEvents, 'id' | 'events'> | undefined> {
	let first: UnsentEvents | undefined;
	for await (const held of listAll(store, { kind: 'unsentEvents', owner: trigger })) {
		const isNext = held.offerAt <= Math.min(now, first?.offerAt ?? Infinity);
		if (isNext && (!held.takenBy || (await hasEnded?.(held.takenBy)))) first = held;
	}
	if (!first) return undefined;
	const { id, offerAt } = first;
	const events = await readAgain(store, first.events);
	const isOurs = await store.transact(async (tx) => {
		const held = await tx.get('unsentEvents', id);
		if (held?.offerAt !== offerAt) return false;
		if (events.length === 0) tx.remove('unsentEvents', id);
		else save(tx, { ...held, offerAt: tx.now + TAKEN_FOR_MS, takenBy: undefined });
		return events.length > 0;
	});
	return isOurs ? { id, events } : undefined;
}

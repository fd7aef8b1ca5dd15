import type { GuardContext } from '../state/guardContext';
import { DAY_MS, HOUR_MS, moveOf, recount } from './callCounts';
import type { CallSummary } from './callSummary';
import { changeIndex, indexCalls, indexPosition } from './indexCalls';
import { loadCalls, saveCall } from './storedCalls';
import { sweep } from './sweep';

const CALLS_AT_ONCE = 200;

/** Whether nothing more will be heard of it. A call that has a key ends with its lease, in the log. */
async function hasLapsed(
	{ key, rows }: CallSummary,
	hasEnded: (executionId: string) => Promise<boolean>,
	now: number,
): Promise<boolean> {
	const { timestamp, execution_id: execution } = rows.at(-1)!;
	if (now - Date.parse(timestamp) > (key ? DAY_MS : HOUR_MS)) return true;
	// MCP Server Trigger answers a call before its execution has an ID.
	return !key && /^\d+$/.test(execution) && (await hasEnded(execution));
}

/** Ends the calls whose execution went no further, as after a lookup that failed. A later row reopens one. */
async function closeLapsed(guard: GuardContext, deadline: number, now: number): Promise<void> {
	const { store } = guard;
	const ended = new Map<string, boolean>();
	const hasEnded = async (id: string): Promise<boolean> =>
		ended.get(id) ?? ended.set(id, (await guard.hasEnded?.(id)) ?? false).get(id)!;
	let cursor: string | undefined;
	do {
		const open = await store.list({
			kind: 'callRows',
			state: 'open',
			cursor,
			limit: CALLS_AT_ONCE,
		});
		const lapsed: CallSummary[] = [];
		for (const call of await loadCalls(store, open))
			if (await hasLapsed(call, hasEnded, now)) lapsed.push(call);
		if (lapsed.length > 0) {
			// An execution may have written its last rows, and ended, since the index was brought up to date.
			await indexCalls(store, deadline - performance.now());
			const current = await indexPosition(store);
			const stored = await Promise.all(lapsed.map(({ id }) => store.read('callRows', id)));
			const still = lapsed.filter(
				({ rows }, i) =>
					stored[i]?.outcome === 'open' && stored[i].rows.at(-1) === rows.at(-1)!.seq,
			);
			const moves = still.map((call) =>
				moveOf(call, () => (call.outcome = call.sent ? 'unanswered' : 'dropped')),
			);
			await changeIndex(store, current, current.seq, async (tx, records) => {
				for (const call of still) saveCall(tx, call);
				for (const move of moves) await recount(records, move);
			});
		}
		cursor = open.length === CALLS_AT_ONCE ? open.at(-1)!.id : undefined;
	} while (cursor && performance.now() < deadline);
}

/** Brings what is known of each call up to date, for whoever is about to read it. Gives how many rows are left. */
export async function catchUp(
	guard: GuardContext,
	withinMs = Infinity,
	now = Date.now(),
): Promise<number> {
	await sweep(guard);
	const behind = await indexCalls(guard.store, withinMs);
	if (behind === 0) await closeLapsed(guard, performance.now() + withinMs, now);
	return behind;
}

import { DAY_MS } from '../core/operations';
import type { GroupTransaction } from './groupTransaction';

/** For how long the store must be used after a leap before the leap is believed. */
const DOUBTED_FOR_MS = 7 * DAY_MS;
const ID = 'clock';

interface ClockRecord {
	readAt: number;
	leaps: Array<{ ms: number; usedSinceMs: number }>;
}

/**
 * How much of the time that the clock says has passed is not yet believed. A clock that was set
 * ahead looks just like a store that lay unused, and only a week of use tells them apart.
 */
export async function doubtedMs(tx: GroupTransaction): Promise<number> {
	const saved = (await tx.get('position', ID)) as ClockRecord | undefined;
	const readAt = saved?.readAt ?? tx.now - (await latestGap(tx));
	const passed = Math.max(0, tx.now - readAt);
	// One further leap does not prove the one before it.
	const counted = Math.min(passed, DOUBTED_FOR_MS / 2);
	const leaps = (saved?.leaps ?? [])
		.map(({ ms, usedSinceMs }) => ({ ms, usedSinceMs: usedSinceMs + counted }))
		.filter(({ usedSinceMs }) => usedSinceMs < DOUBTED_FOR_MS);
	if (passed > DAY_MS) leaps.push({ ms: passed, usedSinceMs: 0 });
	// A clock that is put back has taken back its latest leaps.
	for (let back = readAt - tx.now; back > 0 && leaps.length > 0;) {
		const leap = leaps.pop()!;
		if (leap.ms > back) leaps.push({ ...leap, ms: leap.ms - back });
		back -= leap.ms;
	}
	tx.put('position', ID, { readAt: tx.now, leaps } satisfies ClockRecord);
	return leaps.reduce((sum, { ms }) => sum + ms, 0);
}

/** For a store that has not noted the time yet: the silence in its log around this time yesterday. */
async function latestGap({ group, now }: GroupTransaction): Promise<number> {
	const yesterday = Math.floor(now - DAY_MS);
	const [{ earlier, later }] = await group.all<Record<string, number | null>>(
		`SELECT (SELECT max(time) FROM @audit WHERE time < ?) AS earlier,
			(SELECT min(time) FROM @audit WHERE time >= ?) AS later`,
		[yesterday, yesterday],
	);
	return earlier === null ? 0 : Math.min(later ?? now, now) - earlier;
}

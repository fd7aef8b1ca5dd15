import type { Group } from './group';

const STEP = 250;

/**
 * Removes some of the records and spends whose time was up at `time`. Recorded cases go by the
 * clock as it is: they are personal data, and no call depends on one.
 */
export async function pruneStep(
	group: Group,
	time: number,
): Promise<{ removed: number; more: boolean }> {
	const records = await group.all<{ key: string }>(
		'SELECT key FROM @records WHERE prune_at <= ? ORDER BY prune_at LIMIT ?',
		[time, STEP],
	);
	if (time < group.now) {
		const sql =
			"SELECT key FROM @records WHERE key >= 'case:' AND key < 'case;' AND prune_at > ? AND prune_at <= ? LIMIT ?";
		records.push(...(await group.all<{ key: string }>(sql, [time, group.now, STEP])));
	}
	const spends = await group.all<{ counter: string }>(
		`SELECT counter FROM @spends AS spend WHERE expires_at <= ? AND NOT EXISTS (
			SELECT 1 FROM @spends AS later
			WHERE later.counter = spend.counter AND later.expires_at > ? AND later.expires_at <= ?
		) ORDER BY expires_at LIMIT ?`,
		[time, time, group.now, STEP],
	);
	// Loading a counter is what expires its spends.
	const counters = [...new Set(spends.map((spend) => spend.counter))];
	await group.load([], counters);
	for (const { key } of records) group.written.set(key, null);
	return {
		removed: counters.reduce(
			(sum, name) => sum + group.counters.get(name)!.expired,
			records.length,
		),
		more: records.length >= STEP || spends.length === STEP,
	};
}

import type { Group } from './group';

const STEP = 250;

/** Removes some of the records and spends whose time is up. */
export async function pruneStep(group: Group): Promise<{ removed: number; more: boolean }> {
	const records = await group.all<{ key: string }>(
		'SELECT key FROM @records WHERE prune_at <= ? ORDER BY prune_at LIMIT ?',
		[group.now, STEP],
	);
	const spends = await group.all<{ counter: string }>(
		'SELECT counter FROM @spends WHERE expires_at <= ? ORDER BY expires_at LIMIT ?',
		[group.now, STEP],
	);
	// Loading a counter is what expires its spends.
	const counters = [...new Set(spends.map((spend) => spend.counter))].filter(
		(name) => !group.counters.has(name),
	);
	await group.load([], counters);
	// A record that an earlier turn rewrote is no longer the one that was found.
	const keys = records.map((record) => record.key).filter((key) => !group.written.has(key));
	for (const key of keys) group.written.set(key, null);
	return {
		removed: counters.reduce((sum, name) => sum + group.counters.get(name)!.expired, keys.length),
		more: records.length === STEP || spends.length === STEP,
	};
}

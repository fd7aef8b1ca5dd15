import type { Chain } from '../../core/operations';
import type { Changes } from '../driver';

/** In characters. What one statement carries, apart from its last row. */
const PART_SIZE = 1_000_000;
const SMALL_ROW = 200;

/** The version of each row that a session has read, or null if there was none. */
export interface Versions {
	records: Map<string, string | null>;
	counters: Map<string, string | null>;
}

/** What one call of the database's function `write_part` checks and writes. */
export interface Part {
	lists: Record<string, unknown[]>;
	/** Those of `lists.records`. As text of their own they are not escaped a second time. */
	bodies: string[];
	isLast: boolean;
}

type Item = [list: string, value: unknown, size?: number, body?: string];

/** In the order in which they must apply. */
function* itemsOf(
	read: Versions | undefined,
	changes: Changes | undefined,
	chain: Chain,
	now: number,
): Generator<Item> {
	for (const entry of read?.records ?? []) yield ['readRecords', entry];
	for (const entry of read?.counters ?? []) yield ['readCounters', entry];
	if (!changes) return;
	for (const key of changes.removedRecords) yield ['removedRecords', key];
	for (const { body, ...row } of changes.records) yield ['records', row, body.length, body];
	for (const name of changes.removedCounters) yield ['removedCounters', name];
	for (const row of changes.counters) yield ['counters', row];
	for (const name of changes.expiredCounters) yield ['expired', [name, now]];
	for (const row of changes.givenBack) yield ['givenBack', row];
	for (const row of changes.spends) yield ['spends', row];
	for (const row of changes.log) {
		yield ['log', { ...row, seal: chain.sealPending(row.time, row.entry) }, row.entry.length];
	}
}

export function* partsOf(...given: Parameters<typeof itemsOf>): Generator<Part> {
	let [part, total]: [Part, number] = [{ lists: {}, bodies: [], isLast: false }, 0];
	for (const [list, value, size = 0, body] of itemsOf(...given)) {
		if (total >= PART_SIZE) {
			yield part;
			[part, total] = [{ lists: {}, bodies: [], isLast: false }, 0];
		}
		(part.lists[list] ??= []).push(value);
		if (body !== undefined) part.bodies.push(body);
		total += size + SMALL_ROW;
	}
	yield { ...part, isLast: true };
}

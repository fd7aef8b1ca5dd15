import type { Changes, Reader, SqlValue } from '../driver';
import type { Meta } from '../meta';
import { REPLACE_RECORD } from '../replaceRecord';
import { insertRows, packed, UNPACK, type Statement } from './statement';

const REPLACE_COUNTER = 'ON CONFLICT (counter) DO UPDATE SET total = excluded.total';

/** Writes everything in one statement. Its deletes see none of its inserts. */
export async function writeChanges(
	transaction: Reader,
	changes: Changes,
	meta: Meta,
	now: number,
): Promise<void> {
	const { records, counters, spends, log, givenBack, trimLogTo } = changes;
	const parts: Statement[] = [];
	const add = (sql: string, ...values: SqlValue[]): unknown => parts.push({ sql, values });

	if (records.length) parts.push(insertRows('records', records, REPLACE_RECORD));
	if (counters.length) parts.push(insertRows('counters', counters, REPLACE_COUNTER));
	if (spends.length) parts.push(insertRows('spends', spends));
	if (log.length) parts.push(insertRows('audit', log));
	if (changes.removedRecords.length) {
		add(`DELETE FROM @records WHERE key = ANY(${UNPACK})`, packed(changes.removedRecords));
	}
	if (changes.removedCounters.length) {
		add(`DELETE FROM @counters WHERE counter = ANY(${UNPACK})`, packed(changes.removedCounters));
	}
	if (changes.expiredCounters.length) {
		const names = packed(changes.expiredCounters);
		add(`DELETE FROM @spends WHERE counter = ANY(${UNPACK}) AND expires_at <= ?`, names, now);
	}
	if (givenBack.length) {
		add(
			`DELETE FROM @spends WHERE (counter, ref) IN (SELECT * FROM unnest(${UNPACK}, ${UNPACK}))`,
			packed(givenBack.map((spend) => spend.counter)),
			packed(givenBack.map((spend) => spend.ref)),
		);
	}
	if (trimLogTo !== undefined) add('DELETE FROM @audit WHERE seq <= ?', trimLogTo);

	const head = log.at(-1) ?? { seq: meta.head_seq, mac: meta.head_mac };
	const { seq, mac, seal } = changes.anchor ?? {
		seq: meta.anchor_seq,
		mac: meta.anchor_mac,
		seal: meta.anchor_seal,
	};
	await transaction.all(
		`WITH ${parts.map(({ sql }, index) => `part${index} AS (${sql})`).join(', ')}
		UPDATE @meta SET head_seq = ?, head_mac = ?, anchor_seq = ?, anchor_mac = ?, anchor_seal = ?`,
		[...parts.flatMap((part) => part.values), head.seq, head.mac, seq, mac, seal],
	);
}

import type { Driver, Loaded, Reader, Session } from '../driver';
import { requireMeta, type Meta } from '../meta';
import type { Database } from './database';
import { packed, UNPACK } from './statement';
import { writeChanges } from './writeChanges';

const NOW = 'SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now';

export function postgresDriver(database: Database, clock?: () => number): Driver {
	return {
		kind: 'postgres',
		positionFunction: 'strpos',
		all: (sql, values) => database.all(sql, values),
		now: async () => clock?.() ?? (await database.all<{ now: number }>(NOW))[0].now,
		close: () => database.close(),
		async begin(): Promise<Session> {
			// The clock has its own statement, so that it is read after the wait for the lock.
			const { transaction, results } = await database.begin(
				`SELECT * FROM @meta FOR UPDATE; ${NOW}`,
			);
			try {
				const [[found], [time]] = results.slice(-2) as [Meta[], Array<{ now: number }>];
				const meta = requireMeta(found);
				const now = clock?.() ?? time.now;
				return {
					meta,
					now,
					all: (sql, values) => transaction.all(sql, values),
					load: (keys, counters) => load(transaction, keys, counters, now),
					async commit(changes): Promise<void> {
						await writeChanges(transaction, changes, meta, now);
						await transaction.commit();
					},
					release: () => transaction.rollBack(),
				};
			} catch (error) {
				await transaction.rollBack();
				throw error;
			}
		},
	};
}

async function load(
	transaction: Reader,
	keys: string[],
	counters: string[],
	now: number,
): Promise<Loaded> {
	const records = `SELECT 'record' AS type, key AS name, body AS value FROM @records WHERE key = ANY(${UNPACK})`;
	const withCounters = `${records}
		UNION ALL SELECT 'counter', counter, total FROM @counters WHERE counter = ANY(${UNPACK})
		UNION ALL SELECT 'expired', counter, amount FROM @spends
			WHERE counter = ANY(${UNPACK}) AND expires_at <= ?`;
	const names = packed(counters);
	const rows = await transaction.all<{ type: string; name: string; value: string }>(
		counters.length ? withCounters : records,
		counters.length ? [packed(keys), names, names, now] : [packed(keys)],
	);
	const loaded: Loaded = { records: [], counters: [], expired: [] };
	for (const { type, name, value } of rows) {
		if (type === 'record') loaded.records.push({ key: name, body: value });
		else if (type === 'counter') loaded.counters.push({ counter: name, total: value });
		else loaded.expired.push({ counter: name, amount: value });
	}
	return loaded;
}

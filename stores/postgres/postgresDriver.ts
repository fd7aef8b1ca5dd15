import type { Driver, Session } from '../driver';
import type { Database } from './database';
import { pendingRows } from './pendingRows';
import { NOW, PostgresSession } from './postgresSession';

const SIZE = `SELECT sum(pg_total_relation_size(relid))::float8 AS bytes
	FROM pg_stat_user_tables WHERE schemaname = ?`;

export function postgresDriver(database: Database, clock?: () => number): Driver {
	return {
		kind: 'postgres',
		positionFunction: 'strpos',
		pending: pendingRows(database),
		all: (sql, values) => database.all(sql, values),
		clock: clock ?? (() => Date.now()),
		now: async () =>
			clock?.() ?? (await database.all<{ now: number }>(`SELECT ${NOW} AS now`))[0].now,
		size: async () => (await database.all<{ bytes: number }>(SIZE, [database.schema]))[0].bytes,
		close: () => database.close(),
		async begin(request): Promise<Session> {
			const session = new PostgresSession(database);
			try {
				await session.begin(request, clock);
				return session;
			} catch (error) {
				await session.release();
				throw error;
			}
		},
	};
}

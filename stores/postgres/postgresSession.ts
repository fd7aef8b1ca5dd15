import type { Chain } from '../../core/operations';
import type {
	Changes,
	Loaded,
	Session,
	SessionRequest,
	Sighting,
	SqlValue,
	Wanted,
} from '../driver';
import { requireMeta, setColumns } from '../meta';
import { SIGHT } from '../sight';
import type { Database, DatabaseTransaction } from './database';
import { lockWholeStore, locksFor } from './locks';
import { partsOf, type Versions } from './parts';
import { TIMEOUTS } from './settings';
import { packed, UNPACK } from './statement';

export const NOW = 'floor(extract(epoch FROM statement_timestamp()) * 1000)::float8';
const RECORDS = `SELECT 'record' AS type, key AS name, body AS value, xmin::text AS version
	FROM @records WHERE key = ANY(${UNPACK})`;
const COUNTERS = `SELECT 'counter', counter, total, xmin::text FROM @counters WHERE counter = ANY(${UNPACK})
	UNION ALL SELECT 'expired', counter, amount, NULL FROM @spends
		WHERE counter = ANY(${UNPACK}) AND expires_at <= coalesce(?, ${NOW})`;
const META = `SELECT 'meta', ${NOW}::bigint::text, row_to_json(seen)::text, NULL FROM (${SIGHT}) AS seen`;
const WRITE = `SELECT @write_part(?, ?, ${UNPACK})::integer AS written`;

interface Row {
	type: 'meta' | 'record' | 'counter' | 'expired';
	name: string;
	value: string;
	version: string;
}

/**
 * Reads with no lock, and commits in one statement that locks its keys and checks that their rows
 * are still the ones it read. So no lock is held while the network is crossed, unless it is alone.
 */
export class PostgresSession implements Session {
	meta!: Sighting;
	now!: number;
	loaded!: Loaded;
	readonly #versions: Versions = { records: new Map(), counters: new Map() };
	#transaction: DatabaseTransaction | undefined;
	#reads = 0;
	#heardAt = performance.now();

	constructor(private readonly database: Database) {}

	async begin(
		{ alone, witnessedRow, ...wanted }: SessionRequest,
		clock?: () => number,
	): Promise<void> {
		if (alone)
			({ transaction: this.#transaction } = await this.database.begin(
				lockWholeStore(this.database.schema),
			));
		const given = clock?.();
		const rows = await this.#read(wanted, given ?? null, [META, witnessedRow]);
		const found = rows.find(({ type }) => type === 'meta');
		this.meta = requireMeta(found && (JSON.parse(found.value) as Sighting));
		this.now = given ?? Number(found!.name);
		this.loaded = this.#sort(wanted, rows);
	}

	all<Found>(sql: string, values?: SqlValue[]): Promise<Found[]> {
		this.#reads++;
		return (this.#transaction ?? this.database).all(sql, values);
	}

	async load(wanted: Wanted): Promise<Loaded> {
		return this.#sort(wanted, await this.#read(wanted, this.now));
	}

	async keepAlive(): Promise<void> {
		if (!this.#transaction || performance.now() - this.#heardAt < TIMEOUTS.idleInTransaction / 10)
			return;
		this.#heardAt = performance.now();
		await this.#transaction.all('SELECT');
	}

	async commit(changes: Changes | undefined, chain: Chain): Promise<boolean> {
		const isAlone = this.#transaction !== undefined;
		// What one statement has read is of one moment.
		if (!changes && (isAlone || this.#reads === 1)) return true;
		let start = isAlone ? undefined : this.#start(changes);
		for (const { lists, bodies, isLast } of partsOf(
			isAlone ? undefined : this.#versions,
			changes,
			chain,
			this.now,
		)) {
			if (!isLast) this.#transaction ??= (await this.database.begin()).transaction;
			const values = [this.database.schema, JSON.stringify({ start, ...lists }), packed(bodies)];
			const [{ written }] = await (this.#transaction
				? this.#transaction.all<{ written: number }>(WRITE, values)
				: this.database.once<{ written: number }>(WRITE, values));
			if (!written) return false;
			start = undefined;
		}
		if (changes?.meta) await this.all(...setColumns(changes.meta));
		if (changes?.trimLogTo !== undefined)
			await this.all('DELETE FROM @audit WHERE seq <= ?', [changes.trimLogTo]);
		await this.#transaction?.commit();
		return true;
	}

	async release(): Promise<void> {
		await this.#transaction?.rollBack();
	}

	#start(changes?: Changes): object {
		const written = changes
			? [
					changes.records.map(({ key }) => key),
					changes.counters.map(({ counter }) => counter),
					changes.removedRecords,
					changes.removedCounters,
				]
			: [];
		const { records, counters } = this.#versions;
		const { format, key_check, epoch, head_seq } = this.meta;
		return {
			locks: locksFor([records.keys(), counters.keys()], written),
			lock_timeout: TIMEOUTS.lock,
			meta: { format, key_check, epoch, head_seq },
		};
	}

	#read(
		{ keys, counters }: Wanted,
		now: number | null,
		...more: Array<[string, ...SqlValue[]]>
	): Promise<Row[]> {
		const selects: typeof more = [[RECORDS, packed(keys)], ...more];
		if (counters.length > 0) selects.push([COUNTERS, packed(counters), packed(counters), now]);
		return this.all(
			selects.map(([sql]) => sql).join(' UNION ALL '),
			selects.flatMap(([, ...values]) => values),
		);
	}

	#sort({ keys, counters }: Wanted, rows: Row[]): Loaded {
		const loaded: Loaded = { records: [], counters: [], expired: [] };
		// The first reading counts: work may have gone by it before a second one came.
		const note = (versions: Versions['records'], name: string, version: string | null): unknown =>
			versions.has(name) || versions.set(name, version);
		for (const { type, name, value, version } of rows) {
			if (type === 'record') {
				loaded.records.push({ key: name, body: value });
				note(this.#versions.records, name, version);
			} else if (type === 'counter') {
				loaded.counters.push({ counter: name, total: value });
				note(this.#versions.counters, name, version);
			} else if (type === 'expired') loaded.expired.push({ counter: name, amount: value });
		}
		for (const key of keys) note(this.#versions.records, key, null);
		for (const name of counters) note(this.#versions.counters, name, null);
		return loaded;
	}
}

import { giveWay, hasRunLong, subtract, type AuditEntry } from '../core';
import { splitEntry, type Chain } from '../core/operations';
import type {
	Changes,
	Loaded,
	NewLogRow,
	RecordRow,
	Session,
	SpendRow,
	SqlValue,
	Wanted,
} from './driver';
import { keyFor, keyRecordOf, locker } from './personalParts';
import { storageKey } from './storageKey';
import { storedText } from './storedEntry';

/** In characters. A commit takes no more transactions after that. */
const FULL = 2_000_000;
const READ_AT_ONCE = 500;

export interface Counter {
	total: string;
	readonly storedTotal: string;
	/** How many stored spends were found expired, and taken off the total. */
	expired: number;
	/** Spends made in this group, by ref. */
	readonly added: Map<string, SpendRow[]>;
	/** Refs whose stored spends were given back in this group. */
	readonly givenBack: Set<string>;
}

/** What the transactions that share one commit have read and written so far. */
export class Group {
	readonly now: number;
	/** Null for a record that is to be removed. */
	readonly written = new Map<string, RecordRow | null>();
	readonly counters = new Map<string, Counter>();
	readonly log: AuditEntry[] = [];
	readonly upkeep: Pick<Changes, 'meta' | 'trimLogTo'> = {};
	/** How many characters have been written. */
	size = 0;
	readonly #stored = new Map<string, string | undefined>();
	#failure: unknown;

	constructor(
		readonly session: Session,
		public chain: Chain,
		readonly doubt?: string,
	) {
		this.now = session.now;
	}

	get isFull(): boolean {
		return this.size >= FULL;
	}

	async pause(): Promise<void> {
		if (hasRunLong()) await giveWay();
		if (this.session.keepAlive) await this.session.keepAlive();
	}

	has(key: string): boolean {
		return this.written.has(key) || this.#stored.has(key);
	}

	body(key: string): string | undefined {
		return this.written.has(key) ? this.written.get(key)?.body : this.#stored.get(key);
	}

	async load(keys: string[], counters: string[]): Promise<void> {
		for (let from = 0; from < Math.max(keys.length, counters.length); from += READ_AT_ONCE) {
			const to = from + READ_AT_ONCE;
			const wanted = { keys: keys.slice(from, to), counters: counters.slice(from, to) };
			this.take(wanted, await this.#watch(this.session.load(wanted)));
			await this.pause();
		}
	}

	take({ keys, counters }: Wanted, loaded: Loaded): void {
		for (const key of keys) this.#stored.set(key, undefined);
		for (const { key, body } of loaded.records) this.#stored.set(key, body);

		const totals = new Map(loaded.counters.map((row) => [row.counter, row.total]));
		// A counter that another read brought in meanwhile may have been spent from already.
		const fresh = new Set(counters.filter((name) => !this.counters.has(name)));
		for (const name of fresh) {
			const total = totals.get(name) ?? '0';
			this.counters.set(name, {
				total,
				storedTotal: total,
				expired: 0,
				added: new Map(),
				givenBack: new Set(),
			});
		}
		for (const spend of loaded.expired) {
			if (!fresh.has(spend.counter)) continue;
			const counter = this.counters.get(spend.counter)!;
			counter.total = subtract(counter.total, spend.amount);
			counter.expired++;
		}
	}

	all<Row>(sql: string, values: SqlValue[]): Promise<Row[]> {
		return this.#watch(this.session.all<Row>(sql, values));
	}

	/** A failed read fails the group, even if the work that made it caught the error. */
	assertSound(): void {
		if (this.#failure) throw this.#failure;
	}

	/** Undefined when there is nothing to write. */
	async changes(): Promise<Changes | undefined> {
		const log = await this.#newRows();
		const changes: Changes = {
			records: [],
			removedRecords: [],
			counters: [],
			removedCounters: [],
			expiredCounters: [],
			givenBack: [],
			spends: [],
			log,
			...this.upkeep,
		};
		for (const [key, row] of this.written) {
			if (row) changes.records.push(row);
			else changes.removedRecords.push(key);
		}
		for (const [counter, { total, storedTotal, expired, added, givenBack }] of this.counters) {
			// Its row is written with every change to its spends, which is how other processes notice one.
			if (total !== storedTotal || expired + added.size + givenBack.size > 0) {
				if (total === '0') changes.removedCounters.push(counter);
				else changes.counters.push({ counter, total });
			}
			if (expired > 0) changes.expiredCounters.push(counter);
			for (const ref of givenBack) changes.givenBack.push({ counter, ref });
			for (const spends of added.values()) changes.spends.push(...spends);
		}
		const isEmpty = Object.values(changes).every((part) => Array.isArray(part) && !part.length);
		return isEmpty ? undefined : changes;
	}

	async #newRows(): Promise<NewLogRow[]> {
		const split: Array<ReturnType<typeof splitEntry> & { given: AuditEntry; name?: string }> = [];
		for (const given of this.log) {
			const { open, personal } = splitEntry(given);
			split.push({ open, personal, given, name: keyRecordOf(open, personal !== undefined) });
			if (hasRunLong()) await this.pause();
		}
		const unread = split.flatMap(({ name }) => (name && !this.has(name) ? name : []));
		await this.load([...new Set(unread)], []);

		const keys = new Map<string, ReturnType<typeof keyFor>>();
		const lockers = new Map<string, ReturnType<typeof locker>>();
		const rows: NewLogRow[] = [];
		for (const { open, personal, given, name } of split) {
			if (name && !keys.has(name)) {
				const { row } = keys.set(name, keyFor(name, this.body(name), given)).get(name)!;
				if (row) this.written.set(name, row);
			}
			if (name && personal) {
				if (!lockers.has(name)) lockers.set(name, locker(keys.get(name)!.key));
				open.details.digest = this.chain.digest(personal);
				open.details.locked = lockers.get(name)!(personal);
			}
			const entry = storedText(open);
			rows.push({ time: Math.floor(this.now), trace: storageKey(given.trace_id), entry });
			if (hasRunLong()) await this.pause();
		}
		return rows;
	}

	#watch<T>(read: Promise<T>): Promise<T> {
		read.catch((error: unknown) => (this.#failure ??= error));
		return read;
	}
}

import { subtract, type AuditEntry, type AuditHead } from '../core';
import { entryText, splitDetails, type Chain } from '../core/operations';
import type { Changes, LogRow, RecordRow, Session, SpendRow, SqlValue } from './driver';
import { keyFor, keyRecordOf, lock } from './personalParts';
import { storageKey } from './storageKey';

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
	readonly retention: Pick<Changes, 'anchor' | 'trimLogTo'> = {};
	readonly #stored = new Map<string, string | undefined>();
	#failure: unknown;

	constructor(readonly session: Session) {
		this.now = session.now;
	}

	has(key: string): boolean {
		return this.written.has(key) || this.#stored.has(key);
	}

	body(key: string): string | undefined {
		return this.written.has(key) ? this.written.get(key)?.body : this.#stored.get(key);
	}

	async load(keys: string[], counters: string[]): Promise<void> {
		if (keys.length === 0 && counters.length === 0) return;
		const loaded = await this.#watch(this.session.load(keys, counters));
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
	async changes(chain: Chain): Promise<Changes | undefined> {
		const people = this.log
			.filter(({ details }) => splitDetails(details).personal)
			.map(keyRecordOf);
		await this.load(
			[...new Set(people)].filter((name) => !this.has(name)),
			[],
		);
		const changes: Changes = {
			records: [],
			removedRecords: [],
			counters: [],
			removedCounters: [],
			expiredCounters: [],
			givenBack: [],
			spends: [],
			log: this.#chained(chain),
			...this.retention,
		};
		for (const [key, row] of this.written) {
			if (row) changes.records.push(row);
			else changes.removedRecords.push(key);
		}
		for (const [counter, { total, storedTotal, expired, added, givenBack }] of this.counters) {
			if (total !== storedTotal) {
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

	#chained(chain: Chain): LogRow[] {
		const time = Math.floor(this.now);
		const timestamp = new Date(time).toISOString();
		let head: AuditHead = { seq: this.session.meta.head_seq, mac: this.session.meta.head_mac };
		return this.log.map((given) => {
			const { open, personal } = splitDetails(given.details);
			const details = personal ? { ...open, digest: chain.digest(personal) } : open;
			let entry = entryText({ ...given, details });
			head = chain.next(head, timestamp, entry);
			if (personal) {
				const name = keyRecordOf(given);
				const { key, row } = keyFor(name, this.body(name));
				if (row) this.written.set(name, row);
				entry = entryText({ ...given, details: { ...details, locked: lock(personal, key) } });
			}
			return { seq: head.seq, time, trace: storageKey(given.trace_id), entry, mac: head.mac };
		});
	}

	#watch<T>(read: Promise<T>): Promise<T> {
		read.catch((error: unknown) => (this.#failure ??= error));
		return read;
	}
}

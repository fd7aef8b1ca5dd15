import { randomBytes } from 'node:crypto';
import {
	add,
	compare,
	subtract,
	type AuditEntry,
	type RecordKind,
	type Spend,
	type Transaction,
} from '../../core';

interface Tally {
	total: string;
	/** Oldest first. A counter has one window, so they also expire in this order. */
	spends: Spend[];
}

/** As much of a store as the chain uses, for one dry run. It needs no SQLite. */
export class MemoryStore implements Transaction {
	now = Date.now();
	readonly secret = randomBytes(32);
	readonly retired = [];
	readonly isFull = false;
	/** What would have been logged. */
	readonly rows: AuditEntry[] = [];
	readonly #records = new Map<string, object>();
	readonly #tallies = new Map<string, Tally>();

	async transact<T>(work: (tx: Transaction) => Promise<T> | T): Promise<T> {
		return await work(this);
	}

	async pause(): Promise<void> {}

	read<T>(kind: RecordKind, id: string): Promise<T | undefined> {
		return this.get(kind, id);
	}

	/** Only what an earlier registry or release left is ever listed, and a dry run has none. */
	async list(): Promise<never[]> {
		return [];
	}

	async get<T>(kind: RecordKind, id: string): Promise<T | undefined> {
		return structuredClone(this.#records.get(`${kind} ${id}`)) as T | undefined;
	}

	put(kind: RecordKind, id: string, record: object): void {
		if (kind !== 'case') this.#records.set(`${kind} ${id}`, record);
	}

	remove(kind: RecordKind, id: string): void {
		this.#records.delete(`${kind} ${id}`);
	}

	async used(counter: string): Promise<string> {
		return this.#tally(counter).total;
	}

	async fallsTo(counter: string, wanted: string): Promise<number | undefined> {
		const { total, spends } = this.#tally(counter);
		let [left, time]: [string, number | undefined] = [total, this.now];
		for (const { amount, expiresAt } of spends) {
			if (compare(left, wanted) <= 0) break;
			[left, time] = [subtract(left, amount), expiresAt];
		}
		return compare(left, wanted) <= 0 ? time : undefined;
	}

	async spend(spend: Spend): Promise<void> {
		const tally = this.#tally(spend.counter);
		tally.total = add(tally.total, spend.amount);
		tally.spends.push(spend);
		this.#tallies.set(spend.counter, tally);
	}

	async giveBack(counter: string, ref: string): Promise<void> {
		const tally = this.#tally(counter);
		const at = tally.spends.findLastIndex((spend) => spend.ref === ref);
		if (at >= 0) tally.total = subtract(tally.total, tally.spends.splice(at, 1)[0].amount);
	}

	async expireBy(counter: string, time: number): Promise<void> {
		for (const spend of this.#tally(counter).spends)
			spend.expiresAt &&= Math.min(spend.expiresAt, time);
	}

	audit(entry: AuditEntry): void {
		this.rows.push(entry);
	}

	#tally(counter: string): Tally {
		const tally = this.#tallies.get(counter) ?? { total: '0', spends: [] };
		while (tally.spends.length > 0 && tally.spends[0].expiresAt! <= this.now) {
			tally.total = subtract(tally.total, tally.spends.shift()!.amount);
		}
		return tally;
	}
}

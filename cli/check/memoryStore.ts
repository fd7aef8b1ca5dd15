import { randomBytes } from 'node:crypto';
import { add, compare, subtract } from '../../core/base/decimal';
import type { RecordKind, Spend, Store, Transaction } from '../../core/model/store';

interface Tally {
	total: string;
	/** Oldest first. A counter has one window, so they also expire in this order. */
	spends: Spend[];
}

/** Sessions and limits for one dry run. Unlike a real store it keeps no log and needs no SQLite. */
export class Scratch implements Transaction {
	now = Date.now();
	readonly #records = new Map<string, object>();
	readonly #tallies = new Map<string, Tally>();

	/** As much of a store as the gates before a claim use. */
	readonly store = {
		secret: randomBytes(32) as Buffer,
		transact: async (work) => await work(this),
	} as Store;

	async get<T>(kind: RecordKind, id: string): Promise<T | undefined> {
		return structuredClone(this.#records.get(`${kind} ${id}`)) as T | undefined;
	}

	put(kind: RecordKind, id: string, record: object): void {
		this.#records.set(`${kind} ${id}`, record);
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
		if (spend.expiresAt !== undefined) tally.spends.push(spend);
		this.#tallies.set(spend.counter, tally);
	}

	async giveBack(): Promise<void> {
		throw new Error('Nothing runs in a dry run, so nothing is given back.');
	}

	audit(): void {}

	#tally(counter: string): Tally {
		const tally = this.#tallies.get(counter) ?? { total: '0', spends: [] };
		while (tally.spends.length > 0 && tally.spends[0].expiresAt! <= this.now) {
			tally.total = subtract(tally.total, tally.spends.shift()!.amount);
		}
		return tally;
	}
}

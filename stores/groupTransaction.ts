import {
	add,
	compare,
	StoreError,
	subtract,
	toDecimal,
	type AuditEntry,
	type RecordIndex,
	type RecordKind,
	type Spend,
	type Transaction,
} from '../core';
import { entryText } from '../core/operations';
import type { SpendRow } from './driver';
import type { Counter, Group } from './group';
import { recordKey, storageKey } from './storageKey';

type ExpiringSpend = SpendRow & { expires_at: number };

/** One caller's turn in a group. It notes how to take back each change, in case its work throws. */
export class GroupTransaction implements Transaction {
	readonly now: number;
	readonly #group: Group;
	readonly #logLength: number;
	readonly #undo: Array<() => void> = [];
	#ended = false;

	constructor(group: Group) {
		this.#group = group;
		this.#logLength = group.log.length;
		this.now = group.now;
	}

	/** Asked for anew after every await, so that a straggler cannot write in another's turn. */
	get group(): Group {
		if (this.#ended) throw new StoreError('The transaction has ended.');
		return this.#group;
	}

	get isFull(): boolean {
		return this.group.isFull;
	}

	pause(): Promise<void> {
		return this.group.pause();
	}

	keep(): void {
		this.#ended = true;
	}

	discard(): void {
		this.#ended = true;
		for (const undo of this.#undo.reverse()) undo();
		this.#group.log.length = this.#logLength;
	}

	async get<T>(kind: RecordKind, id: string): Promise<T | undefined> {
		const key = recordKey(kind, id);
		if (!this.group.has(key)) await this.group.load([key], []);
		const body = this.group.body(key);
		return body === undefined ? undefined : (JSON.parse(body) as T);
	}

	put(kind: RecordKind, id: string, record: object, index: RecordIndex = {}): void {
		const key = recordKey(kind, id);
		const body = JSON.stringify(record);
		this.group.size += body.length - (this.group.written.get(key)?.body.length ?? 0);
		this.#set(this.group.written, key, {
			key,
			body,
			state: index.state === undefined ? null : storageKey(index.state),
			owner: index.owner === undefined ? null : storageKey(index.owner),
			due_at: storableTime(index.dueAt),
			prune_at: storableTime(index.pruneAt),
		});
	}

	remove(kind: RecordKind, id: string): void {
		this.#set(this.group.written, recordKey(kind, id), null);
	}

	async used(counter: string): Promise<string> {
		return (await this.#counter(storageKey(counter))).total;
	}

	async fallsTo(counter: string, total: string): Promise<number | undefined> {
		const name = storageKey(counter);
		const state = await this.#counter(name);
		if (compare(state.total, total) <= 0) return this.now;
		// The answer is nearly always among the first few spends to expire.
		for (let limit = 16; ; limit *= 8) {
			const stored = await this.group.all<ExpiringSpend>(
				'SELECT * FROM @spends WHERE counter = ? AND expires_at > ? ORDER BY expires_at LIMIT ?',
				[name, this.now, limit],
			);
			const horizon = stored.length < limit ? Infinity : stored[limit - 1].expires_at;
			const spends = [
				...stored.filter((spend) => !state.givenBack.has(spend.ref)),
				...[...state.added.values()].flat(),
			]
				.filter((spend): spend is ExpiringSpend => (spend.expires_at ?? Infinity) < horizon)
				.sort((a, b) => a.expires_at - b.expires_at);
			let left = state.total;
			for (const spend of spends) {
				left = subtract(left, spend.amount);
				if (compare(left, total) <= 0) return spend.expires_at;
			}
			if (horizon === Infinity) return undefined;
		}
	}

	async spend({ counter, ref, amount, expiresAt }: Spend): Promise<void> {
		const row: SpendRow = {
			counter: storageKey(counter),
			ref: storageKey(ref),
			amount: toDecimal(amount),
			expires_at: storableTime(expiresAt),
		};
		if (row.expires_at !== null && row.expires_at <= this.now) return;
		const state = await this.#counter(row.counter);
		this.#setTotal(state, add(state.total, row.amount));
		this.#set(state.added, row.ref, [...(state.added.get(row.ref) ?? []), row]);
	}

	async giveBack(counter: string, ref: string): Promise<void> {
		const [name, key] = [storageKey(counter), storageKey(ref)];
		const state = await this.#counter(name);
		const stored = await this.group.all<SpendRow>(
			'SELECT * FROM @spends WHERE counter = ? AND ref = ?',
			[name, key],
		);
		const spends = [...(state.givenBack.has(key) ? [] : stored), ...(state.added.get(key) ?? [])];
		const live = spends.filter((spend) => (spend.expires_at ?? Infinity) > this.now);
		if (live.length === 0) return;
		this.#setTotal(
			state,
			live.reduce((total, spend) => subtract(total, spend.amount), state.total),
		);
		this.#set(state.added, key, []);
		if (state.givenBack.has(key)) return;
		state.givenBack.add(key);
		this.#undo.push(() => state.givenBack.delete(key));
	}

	async expireBy(counter: string, time: number): Promise<void> {
		const name = storageKey(counter);
		const { givenBack } = await this.#counter(name);
		const sql = 'SELECT * FROM @spends WHERE counter = ? AND expires_at > ?';
		for (const { ref, amount } of await this.group.all<SpendRow>(sql, [name, time])) {
			if (givenBack.has(ref)) continue;
			await this.giveBack(counter, ref);
			await this.spend({ counter, ref, amount, expiresAt: time });
		}
	}

	audit(entry: AuditEntry): void {
		// Through its text, so that an entry which cannot be stored fails its own transaction only.
		const text = entryText(entry);
		this.group.size += text.length;
		this.group.log.push(JSON.parse(text) as AuditEntry);
	}

	async #counter(name: string): Promise<Counter> {
		if (!this.group.counters.has(name)) await this.group.load([], [name]);
		return this.group.counters.get(name)!;
	}

	#setTotal(counter: Counter, total: string): void {
		if (this.#ended) throw new StoreError('The transaction has ended.');
		const before = counter.total;
		this.#undo.push(() => (counter.total = before));
		counter.total = total;
	}

	#set<Value>(map: Map<string, Value>, key: string, value: Value): void {
		const before = map.get(key);
		this.#undo.push(() => (before === undefined ? map.delete(key) : map.set(key, before)));
		map.set(key, value);
	}
}

/** Checked here, as a value that the database refused would fail the whole group. */
function storableTime(time: number | undefined): number | null {
	if (time === undefined || time === Infinity) return null;
	if (!Number.isFinite(time)) throw new RangeError(`${time} is not a time`);
	return time;
}

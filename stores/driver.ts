import type { AuditHead } from '../core';
import type { Meta } from './meta';

export type SqlValue = string | number | null;

/** Runs SQL that both databases understand, with `?` for a value and `@name` for a table. */
export interface Reader {
	all<Row>(sql: string, values?: SqlValue[]): Promise<Row[]>;
}

export interface RecordRow {
	key: string;
	body: string;
	state: string | null;
	owner: string | null;
	due_at: number | null;
	prune_at: number | null;
}

export interface CounterRow {
	counter: string;
	total: string;
}

export interface SpendRow {
	counter: string;
	ref: string;
	amount: string;
	expires_at: number | null;
}

export interface LogRow {
	seq: number;
	time: number;
	trace: string;
	entry: string;
	mac: string;
}

export interface Loaded {
	records: Array<Pick<RecordRow, 'key' | 'body'>>;
	counters: CounterRow[];
	/** Spends of those counters that have expired, and are still in their totals. */
	expired: Array<Pick<SpendRow, 'counter' | 'amount'>>;
}

/** All that one commit writes. Removals of spends apply before `spends` are added. */
export interface Changes {
	records: RecordRow[];
	removedRecords: string[];
	counters: CounterRow[];
	removedCounters: string[];
	/** Counters whose expired spends go. */
	expiredCounters: string[];
	givenBack: Array<Pick<SpendRow, 'counter' | 'ref'>>;
	spends: SpendRow[];
	log: LogRow[];
	anchor?: AuditHead & { seal: string };
	/** Rows of the log up to this one go. */
	trimLogTo?: number;
}

/** The write lock, held from `begin` to `commit` or `release`. Only `commit` writes. */
export interface Session extends Reader {
	readonly meta: Meta;
	readonly now: number;
	load(keys: string[], counters: string[]): Promise<Loaded>;
	commit(changes: Changes): Promise<void>;
	/** Gives up the lock if it is still held. Never rejects. */
	release(): Promise<void>;
}

/** What differs between databases. Every failure is a `StoreError`. */
export interface Driver extends Reader {
	readonly kind: 'embedded' | 'postgres';
	/** The SQL function that gives a text's position in another, or 0. */
	readonly positionFunction: string;
	now(): Promise<number>;
	begin(): Promise<Session>;
	close(): Promise<void>;
}

export interface StoreOptions {
	/** Milliseconds since the epoch. */
	clock?: () => number;
}

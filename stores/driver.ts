import type { Chain } from '../core/operations';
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

/** A row of the log that has no place in the chain yet. */
export type NewLogRow = Omit<LogRow, 'seq' | 'mac'>;

export interface Wanted {
	keys: string[];
	counters: string[];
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
	log: NewLogRow[];
	/** This and the next need a session that is alone. */
	meta?: Partial<Meta>;
	/** Rows of the log up to this one go. */
	trimLogTo?: number;
}

/** The store's row, with the MAC of the row of the log that was asked for, if that is there. */
export type Sighting = Meta & { witnessed: string | null };

export interface SessionRequest extends Wanted {
	/** No other process may commit until it ends. */
	alone: boolean;
	witnessedRow: number;
}

/** One attempt at a commit. Only `commit` writes. */
export interface Session extends Reader {
	readonly meta: Sighting;
	readonly now: number;
	/** What the request wanted. */
	readonly loaded: Loaded;
	load(wanted: Wanted): Promise<Loaded>;
	/** Tells the database that long work is still going on. */
	keepAlive?(): Promise<void>;
	/**
	 * False, with nothing written, if another process has changed what it read. Otherwise the log's
	 * new head, or true if the chain has not grown yet.
	 */
	commit(changes: Changes | undefined, chain: Chain): Promise<boolean | LogRow>;
	/** Gives up any lock that is still held. Never rejects. */
	release(): Promise<void>;
}

/** For a database in which rows are committed first, and take their place in the chain afterwards. */
export interface PendingRows {
	/** Chains all that were committed before this call. Through `session`, if that is alone. */
	chainAll(chainOf: (meta: Meta) => Chain, session?: Session): Promise<void>;
}

/** What differs between databases. Every failure is a `StoreError`. */
export interface Driver extends Reader {
	readonly kind: 'embedded' | 'postgres';
	/** The SQL function that gives a text's position in another, or 0. */
	readonly positionFunction: string;
	now(): Promise<number>;
	/** The time in this process, where a few seconds do not matter. */
	clock(): number;
	readonly pending?: PendingRows;
	size(): Promise<number>;
	emptyJournal?(): Promise<void>;
	begin(request: SessionRequest): Promise<Session>;
	close(): Promise<void>;
}

export interface StoreOptions {
	/** Milliseconds since the epoch. */
	clock?: () => number;
	/** A file outside the store, in which to remember how far it has come. */
	witnessFile?: string;
}

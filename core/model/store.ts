import type { AuditEntry, AuditHead, AuditQuery, AuditRow } from './auditRow';

/** The record of each kind. The module that writes a kind adds it here. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- filled in by declaration merging
export interface Records {}

export type RecordKind = keyof Records;

export interface RecordKey {
	kind: RecordKind;
	id: string;
}

/** What the store needs to know of a record to list it and to prune it. */
export interface RecordIndex {
	state?: string;
	/** The execution that holds it. */
	owner?: string;
	/** When it needs attention: a lease runs out, or a request expires. */
	dueAt?: number;
	/** When `prune` may remove it. Absent: never. */
	pruneAt?: number;
}

export interface RecordQuery<Kind extends RecordKind = RecordKind> {
	kind: Kind;
	state?: string;
	owner?: string;
	/** Only records whose `dueAt` has come, by the store's clock. */
	due?: boolean;
	/** The last id of the page before; pages are in id order. */
	cursor?: string;
	limit: number;
}

/** An amount, as exact decimal text, that counts against a limit until it expires. */
export interface Spend {
	counter: string;
	/** Unique within the counter. */
	ref: string;
	amount: string;
	/** Absent: never. */
	expiresAt?: number;
}

/** Sees its own writes and all earlier commits. What is kept is as if it had run alone, across processes too. */
export interface Transaction {
	/** Milliseconds since the epoch, by the store's clock. */
	readonly now: number;
	/** A copy: a change counts only when it is `put`. */
	get<Kind extends RecordKind>(kind: Kind, id: string): Promise<Records[Kind] | undefined>;
	put<Kind extends RecordKind>(
		kind: Kind,
		id: string,
		record: Records[Kind],
		index?: RecordIndex,
	): void;
	remove(kind: RecordKind, id: string): void;
	/** The total of the counter's unexpired spends. */
	used(counter: string): Promise<string>;
	/** When the total will have fallen to `total` or less; undefined if never. */
	fallsTo(counter: string, total: string): Promise<number | undefined>;
	spend(spend: Spend): Promise<void>;
	/** Does nothing if the spend has expired or was given back already. */
	giveBack(counter: string, ref: string): Promise<void>;
	/** The counter's spends that would expire after `time` expire then. */
	expireBy(counter: string, time: number): Promise<void>;
	audit(entry: AuditEntry): void;
	/** Lets the rest of the process run, if it has waited long. Long work calls it often. */
	pause(): Promise<void>;
	/** It has written as much as one commit should hold. Work that can be split goes on in another. */
	readonly isFull: boolean;
}

/** What a transaction expects to read. It only saves round trips. */
export interface Prefetch {
	records?: RecordKey[];
	counters?: string[];
}

/** A secret that the store had before. What was made with it stays good, and nothing newer. */
export interface RetiredSecret {
	secret: Buffer;
	/** The last row of the log that it signed. */
	lastRow: number;
	/** Until then, an execution that was waiting may come back with its seals. */
	sealsUntil: number;
}

export interface Secrets {
	/** Keys every new seal, link and audit row. Never kept in the database. */
	readonly secret: Buffer;
	/** Oldest first. */
	readonly retired: RetiredSecret[];
}

/** Every method rejects with a `StoreError` when the database fails. */
export interface Store extends Secrets {
	readonly kind: 'embedded' | 'postgres';
	/** The secrets that a link may be signed with, oldest first. Another process may use the next one already. */
	readonly linkSecrets: Buffer[];
	readonly sealSecrets: Buffer[];
	/**
	 * Resolves when all that `work` did is durable. If `work` throws, none of it is kept. If another
	 * process changed what it read, it is run again, so it must change nothing but its transaction.
	 * It awaits nothing else either: others wait for it.
	 */
	transact<T>(work: (tx: Transaction) => Promise<T> | T, prefetch?: Prefetch): Promise<T>;
	/** Why the store takes no transactions, if it was lost or is an older copy. Needs the right to write. */
	doubt(): Promise<string | undefined>;
	/** Accepts such a store as it is, with what `note` logs. Gives the doubt that it ended. */
	carryOn(note: (tx: Transaction, doubt: string) => void): Promise<string | undefined>;
	/** Retires the secret, with what `note` logs under the new one. */
	changeSecret(sealsUntil: (now: number) => number, note: (tx: Transaction) => void): Promise<void>;
	/** Leaves no earlier version of a record in the embedded store's journal. */
	emptyJournal(): Promise<void>;
	/** Reads what is committed, without waiting for a turn. */
	read<Kind extends RecordKind>(kind: Kind, id: string): Promise<Records[Kind] | undefined>;
	list<Kind extends RecordKind>(query: RecordQuery<Kind>): Promise<Array<Records[Kind]>>;
	count(kind: RecordKind, state: string): Promise<number>;
	/** In bytes, with its indexes. */
	size(): Promise<number>;
	/** Removes records and spends whose time is up, in short steps. Gives how many. */
	prune(): Promise<number>;
	queryAudit(query: AuditQuery): Promise<AuditRow[]>;
	auditRowsAt(seqs: number[]): Promise<AuditRow[]>;
	/** The `seq` of the first row at or after this time, if there is one. */
	firstRowFrom(time: number): Promise<number | undefined>;
	/** The newest row, and the last one that retention removed (seq 0 if none). */
	auditBounds(): Promise<{ head: AuditHead; anchor: AuditHead }>;
	/** Removes the rows older than `time`, unless one of them is damaged. Gives how many. */
	pruneAudit(time: number): Promise<number>;
	close(): Promise<void>;
}

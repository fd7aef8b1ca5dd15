import { clearTimeout, setTimeout } from 'node:timers';
import type {
	AuditHead,
	AuditQuery,
	AuditRow,
	Prefetch,
	RecordKind,
	RecordQuery,
	Secrets,
	Store,
	Transaction,
} from '../core';
import { auditRow } from './auditRow';
import { changeSecret } from './changeSecret';
import { doubtedMs } from './clockLeaps';
import { CommitQueue } from './commitQueue';
import type { Driver, LogRow } from './driver';
import { Keyring, type SecretSource } from './keyring';
import { listRecords } from './listRecords';
import { unlockRows } from './personalParts';
import { pruneStep } from './pruneStep';
import { queryLog } from './queryLog';
import { anchorOf, pruneLog } from './retention';
import { sight } from './sight';
import { recordKey, storageKey } from './storageKey';
import { doubtAbout, Witness } from './witness';

/** Rows that are committed within this time take their places in the chain together. */
const CHAIN_AFTER_MS = 100;

/** The store, on either database. Its secrets are behind getters, so that logging it prints none. */
export class SqlStore implements Store {
	readonly kind: Store['kind'];
	readonly #driver: Driver;
	readonly #keyring: Keyring;
	readonly #witness: Witness;
	readonly #queue: CommitQueue;
	#chainTimer: NodeJS.Timeout | undefined;
	#chaining: Promise<unknown> = Promise.resolve();
	#closing: Promise<void> | undefined;

	private constructor(driver: Driver, keyring: Keyring, witness: Witness) {
		this.kind = driver.kind;
		this.#driver = driver;
		this.#keyring = keyring;
		this.#witness = witness;
		this.#queue = new CommitQueue(driver, keyring, witness, () => this.#chainSoon());
	}

	static async open(driver: Driver, secrets: SecretSource, witnessFile?: string): Promise<Store> {
		try {
			return new SqlStore(
				driver,
				new Keyring(secrets, await sight(driver)),
				new Witness(witnessFile),
			);
		} catch (error) {
			await driver.close();
			throw error;
		}
	}

	get secret(): Buffer {
		return this.#keyring.secrets.secret;
	}

	get retired(): Secrets['retired'] {
		return this.#keyring.secrets.retired;
	}

	get linkSecrets(): Buffer[] {
		return [...this.retired.map(({ secret }) => secret), ...this.#unretired()];
	}

	get sealSecrets(): Buffer[] {
		const inTime = this.retired.filter(({ sealsUntil }) => this.#driver.clock() < sealsUntil);
		return [...this.#unretired(), ...inTime.map(({ secret }) => secret)];
	}

	transact<T>(work: (tx: Transaction) => Promise<T> | T, prefetch?: Prefetch): Promise<T> {
		return this.#queue.run(work, prefetch);
	}

	doubt(): Promise<string | undefined> {
		return this.#queue.run((tx) => tx.group.doubt, { alone: true, despiteDoubt: true });
	}

	carryOn(note: (tx: Transaction, doubt: string) => void): Promise<string | undefined> {
		return this.#queue.run(
			(tx) => {
				const { doubt, session, upkeep } = tx.group;
				if (doubt === undefined) return undefined;
				note(tx, doubt);
				// The time puts it above an epoch that only other processes remember.
				const epoch =
					1 + Math.max(session.meta.epoch, this.#witness.mark?.epoch ?? 0, Math.floor(tx.now));
				upkeep.meta = { doubt: null, epoch };
				return doubt;
			},
			{ alone: true, despiteDoubt: true },
		);
	}

	changeSecret(
		sealsUntil: (now: number) => number,
		note: (tx: Transaction) => void,
	): Promise<void> {
		return this.#queue.run(
			async (tx) => {
				note(tx);
				await changeSecret(this.#driver, this.#keyring, tx.group, sealsUntil(tx.now));
			},
			{ alone: true },
		);
	}

	async emptyJournal(): Promise<void> {
		await this.#driver.emptyJournal?.();
	}

	async read<T>(kind: RecordKind, id: string): Promise<T | undefined> {
		const [row] = await this.#driver.all<{ body: string }>(
			'SELECT body FROM @records WHERE key = ?',
			[recordKey(kind, id)],
		);
		return row && (JSON.parse(row.body) as T);
	}

	list<T>(query: RecordQuery): Promise<T[]> {
		return listRecords(this.#driver, query);
	}

	async count(kind: RecordKind, state: string): Promise<number> {
		const sql = 'SELECT count(*) AS count FROM @records WHERE state = ? AND key >= ? AND key < ?';
		return (
			await this.#driver.all<{ count: number }>(sql, [storageKey(state), `${kind}:`, `${kind};`])
		)[0].count;
	}

	size(): Promise<number> {
		return this.#driver.size();
	}

	async prune(): Promise<number> {
		// The log may be all that shows a leap of the clock.
		await this.auditBounds();
		for (let total = 0; ;) {
			const { removed, more } = await this.#queue.run(
				async (tx) => await pruneStep(tx.group, tx.now - (await doubtedMs(tx))),
				{ alone: true },
			);
			total += removed;
			if (!more) return total;
		}
	}

	async queryAudit(query: AuditQuery): Promise<AuditRow[]> {
		return queryLog(this.#driver, query, await this.auditBounds());
	}

	async auditRowsAt(seqs: number[]): Promise<AuditRow[]> {
		const sql = `SELECT * FROM @audit WHERE seq IN (0${', ?'.repeat(seqs.length)}) ORDER BY seq`;
		return await unlockRows(
			this.#driver,
			(await this.#driver.all<LogRow>(sql, seqs)).map(auditRow),
		);
	}

	async firstRowFrom(time: number): Promise<number | undefined> {
		await this.auditBounds();
		const sql =
			'SELECT min(seq + 0) AS seq FROM @audit WHERE time = (SELECT min(time) FROM @audit WHERE time >= ?)';
		return (
			(await this.#driver.all<{ seq: number | null }>(sql, [Math.ceil(time)]))[0].seq ?? undefined
		);
	}

	/** Every reader of the log starts here, so it finds all rows that were committed before. */
	async auditBounds(): Promise<{ head: AuditHead; anchor: AuditHead }> {
		await this.#driver.pending?.chainAll(this.#keyring.chainOf);
		const { mark } = this.#witness;
		const meta = await sight(this.#driver, mark?.seq);
		if (doubtAbout(meta, mark) === undefined) this.#witness.saw(meta, this.#driver.clock());
		const anchor = anchorOf(meta, this.#keyring.chainOf(meta));
		return { head: { seq: meta.head_seq, mac: meta.head_mac }, anchor };
	}

	pruneAudit(time: number): Promise<number> {
		return pruneLog(this, this.#queue, time);
	}

	close(): Promise<void> {
		return (this.#closing ??= this.#queue.close().then(async () => {
			if (this.#chainTimer) this.#chainNow();
			await this.#chaining;
			await this.#driver.close();
		}));
	}

	#unretired(): Buffer[] {
		const { announced } = this.#keyring.source;
		const isNew = announced && !this.retired.some(({ secret }) => secret.equals(announced));
		return isNew ? [this.secret, announced] : [this.secret];
	}

	#chainSoon(): void {
		if (this.#driver.pending)
			this.#chainTimer ??= setTimeout(() => this.#chainNow(), CHAIN_AFTER_MS);
	}

	/** If it fails, the rows are still committed, and the next commit or reader chains them. */
	#chainNow(): void {
		this.#chaining = this.#chaining
			.then(() => {
				clearTimeout(this.#chainTimer);
				this.#chainTimer = undefined;
				return this.auditBounds();
			})
			.catch(() => {});
	}
}

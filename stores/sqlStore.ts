import {
	StoreError,
	type AuditHead,
	type AuditQuery,
	type AuditRow,
	type Prefetch,
	type RecordKind,
	type RecordQuery,
	type Store,
	type Transaction,
} from '../core';
import { auditEntry, Chain, CHAIN_START } from '../core/operations';
import { auditRow } from './auditRow';
import { CommitQueue } from './commitQueue';
import type { Driver, LogRow } from './driver';
import { listRecords } from './listRecords';
import { requireMeta, type Meta } from './meta';
import { unlockRows } from './personalParts';
import { pruneStep } from './pruneStep';
import { queryLog } from './queryLog';
import { recordKey, storageKey } from './storageKey';

const TRIM_STEP = 2_000;

/** The store, on either database. */
export class SqlStore implements Store {
	readonly kind: Store['kind'];
	readonly #secret: Buffer;
	readonly #driver: Driver;
	readonly #chain: Chain;
	readonly #queue: CommitQueue;
	#closing: Promise<void> | undefined;

	constructor(driver: Driver, secret: Buffer) {
		this.kind = driver.kind;
		this.#secret = secret;
		this.#driver = driver;
		this.#chain = new Chain(secret);
		this.#queue = new CommitQueue(driver, this.#chain);
	}

	/** A getter, so that logging a store does not print it. */
	get secret(): Buffer {
		return this.#secret;
	}

	transact<T>(work: (tx: Transaction) => Promise<T> | T, prefetch?: Prefetch): Promise<T> {
		return this.#queue.run(work, prefetch);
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

	async prune(): Promise<number> {
		for (let total = 0; ;) {
			const { removed, more } = await this.#queue.run((tx) => pruneStep(tx.group));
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
		const sql =
			'SELECT min(seq + 0) AS seq FROM @audit WHERE time = (SELECT min(time) FROM @audit WHERE time >= ?)';
		return (
			(await this.#driver.all<{ seq: number | null }>(sql, [Math.ceil(time)]))[0].seq ?? undefined
		);
	}

	async auditBounds(): Promise<{ head: AuditHead; anchor: AuditHead }> {
		const meta = requireMeta((await this.#driver.all<Meta>('SELECT * FROM @meta'))[0]);
		return { head: { seq: meta.head_seq, mac: meta.head_mac }, anchor: this.#anchorOf(meta) };
	}

	async pruneAudit(time: number): Promise<number> {
		const before = new Date(time).toISOString();
		const anchor = await this.#lastOlderThan(time);
		// The anchor and its row commit first. Rows behind it are out of sight, and go in short steps.
		const rows = await this.#queue.run((tx) => {
			const { retention, session } = tx.group;
			const count = anchor.seq - (retention.anchor ?? this.#anchorOf(session.meta)).seq;
			if (count <= 0) return 0;
			const details = { rows: count, through: anchor.seq, before };
			tx.audit(auditEntry({ event: 'retention', outcome: 'pruned', details }));
			retention.anchor = { ...anchor, seal: this.#chain.sealAnchor(anchor) };
			return count;
		});
		await this.#trimLog(anchor.seq);
		return rows;
	}

	close(): Promise<void> {
		return (this.#closing ??= this.#queue.close().then(() => this.#driver.close()));
	}

	/** An anchor that retention did not seal counts for nothing, so the rows behind it are missed. */
	#anchorOf(meta: Meta): AuditHead {
		const anchor = { seq: meta.anchor_seq, mac: meta.anchor_mac };
		return anchor.seq > 0 && meta.anchor_seal === this.#chain.sealAnchor(anchor)
			? anchor
			: CHAIN_START;
	}

	async #lastOlderThan(time: number): Promise<AuditHead> {
		const bounds = await this.auditBounds();
		const [firstKept] = await queryLog(this.#driver, { from: time, limit: 1 }, bounds);
		const [last, previous = bounds.anchor] = await queryLog(
			this.#driver,
			{ cursor: firstKept?.seq, newestFirst: true, limit: 2 },
			bounds,
		);
		if (!last) return bounds.anchor;
		// Otherwise, backdating rows would get retention to remove them under a valid seal.
		if (this.#chain.follows(previous, last)) return { seq: last.seq, mac: last.mac };
		const { anchor } = await this.auditBounds();
		if (anchor.seq > bounds.anchor.seq) return this.#lastOlderThan(time);
		throw new StoreError(`Audit row ${last.seq} fails verification, so no rows were removed.`);
	}

	async #trimLog(through: number): Promise<void> {
		for (;;) {
			const [oldest] = await this.#driver.all<{ seq: number }>(
				'SELECT seq FROM @audit ORDER BY seq LIMIT 1',
			);
			if (!oldest || oldest.seq > through) return;
			await this.#queue.run((tx) => {
				tx.group.retention.trimLogTo = Math.min(through, oldest.seq + TRIM_STEP);
			});
		}
	}
}

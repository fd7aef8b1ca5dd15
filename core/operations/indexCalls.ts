import type { JsonObject } from '../base/json';
import type { AuditRow } from '../model/auditRow';
import type { Store, Transaction } from '../model/store';
import { countReview, DAY_MS, moveOf, recount, type Move } from './callCounts';
import { applyRow, borrowVotes, callId, newSummary, seqOf, type CallSummary } from './callSummary';
import { nameTerms, wordTerms } from './callTerms';
import { OpenRecords } from './openRecords';
import { callsWithRefs, refOfCall, refOfRow, saveCall } from './storedCalls';
import { addPostings, dropPostings, posting, termHash } from './termIndex';

const ROWS_AT_ONCE = 250;
const CALL_EVENTS = ['validate', 'policy', 'approval', 'execute', 'verify', 'rollback', 'settle'];
const POSITION = 'callRows';
/** How far format 2 had read. Its totals are kept, and must not count those rows again. */
const OLDER_POSITION = 'calls';
const NEAR_LIMIT_SHOWN_MS = 7 * DAY_MS;

export interface NearLimit {
	id: string;
	limit: string;
	used: string;
	max: string;
	tool: string;
	user: string;
	tenant: string;
	at: number;
	until: number;
}

/** `turn` rises with every change to the index, so that one made from an older reading is dropped. */
export interface IndexPosition {
	seq: number;
	turn: number;
}

declare module '../model/store' {
	interface Records {
		nearLimit: NearLimit;
		/** How far a reader has got. Each keeps its own form under its own id. */
		position: object;
	}
}

const asPosition = (stored?: object): IndexPosition => ({ seq: 0, turn: 0, ...stored });
const termsOf = (call: CallSummary): string[] => [...nameTerms(call), ...wordTerms(call)];

export async function indexPosition(store: Store): Promise<IndexPosition> {
	return asPosition(await store.read('position', POSITION));
}

/** Makes a change, unless another has been made since `from`. Gives the position after either. */
export async function changeIndex(
	store: Store,
	from: IndexPosition,
	seq: number,
	change: (tx: Transaction, records: OpenRecords) => Promise<void>,
): Promise<IndexPosition> {
	return await store.transact(async (tx) => {
		const stored = asPosition(await tx.get('position', POSITION));
		if (stored.turn !== from.turn) return stored;
		const records = new OpenRecords(tx);
		await change(tx, records);
		const position = records.set('position', POSITION, { seq, turn: from.turn + 1 });
		records.save();
		return position;
	});
}

/** What some rows change. It is worked out before the transaction, for which calls would have to wait. */
class Batch {
	readonly #byRef = new Map<string, CallSummary>();
	/** Each call that is touched, with the terms that it is indexed by already. */
	readonly #calls = new Map<CallSummary, string[]>();
	readonly #moves: Move[] = [];
	readonly #reviews: Array<[CallSummary, AuditRow]> = [];
	readonly #nearLimits: NearLimit[] = [];

	constructor(
		private readonly store: Store,
		private readonly inTotalsThrough: number,
	) {}

	async take(rows: AuditRow[]): Promise<void> {
		const begun = new Set(rows.filter(({ event }) => event === 'validate').map(refOfRow));
		// A call of 1.0.0 may share its name with a later one, which begins among these rows.
		const earlier = rows.filter((row) => !begun.has(refOfRow(row)) || !row.details.call);
		await this.#load(earlier.map(refOfRow));
		for (const row of rows) await this.#takeRow(row);
	}

	postings(): string {
		const hashes = new Map<string, string>();
		let postings = '';
		for (const [call, known] of this.#calls) {
			const terms = new Set(termsOf(call));
			for (const term of known) terms.delete(term);
			for (const term of terms) {
				if (!hashes.has(term)) hashes.set(term, termHash(this.store, term));
				postings += posting(hashes.get(term)!, seqOf(call.id));
			}
		}
		return postings;
	}

	async save(tx: Transaction, records: OpenRecords): Promise<void> {
		for (const call of this.#calls.keys()) saveCall(tx, call);
		for (const move of this.#moves) await recount(records, move);
		for (const [call, row] of this.#reviews) await countReview(records, call, row);
		for (const near of this.#nearLimits)
			tx.put('nearLimit', near.id, near, { pruneAt: near.until });
	}

	async #load(refs: string[]): Promise<void> {
		const wanted = [...new Set(refs)].filter((ref) => !this.#byRef.has(ref));
		for (const call of await callsWithRefs(this.store, wanted)) this.#add(call, termsOf(call));
	}

	#add(call: CallSummary, known: string[], ref = refOfRow(call.rows[0])): CallSummary {
		this.#byRef.set(ref, call);
		this.#calls.set(call, known);
		return call;
	}

	#move(call: CallSummary, row: AuditRow, change: () => void): void {
		this.#moves.push({ ...moveOf(call, change), isInTotals: row.seq <= this.inTotalsThrough });
	}

	async #takeRow(row: AuditRow): Promise<void> {
		const ref = refOfRow(row);
		const known = row.event === 'validate' ? undefined : this.#byRef.get(ref);
		const call = known ?? this.#add(newSummary(row), [], ref);
		this.#move(call, row, () => applyRow(call, row));
		if (row.outcome === 'run') await this.#takeOver(call, row);
		if (row.outcome === 'reviewed') this.#reviews.push([call, row]);

		const at = Date.parse(row.timestamp);
		const { tool, user, tenant, testRun, erased } = call;
		const tallies = testRun || erased ? [] : ((row.details.nearlyFull ?? []) as JsonObject[]);
		for (const { counter: id, expiresAt, ...tally } of tallies) {
			const until = Math.min(Number(expiresAt ?? Infinity), at + NEAR_LIMIT_SHOWN_MS);
			this.#nearLimits.push({ ...tally, id, tool, user, tenant, at, until } as NearLimit);
		}
	}

	/** A call that runs on an approval which an earlier delivery asked for takes that one's place. */
	async #takeOver(call: CallSummary, row: AuditRow): Promise<void> {
		const used = row.authz_reasons.find((why) => why.startsWith('approval: '));
		const approval = used && (await this.store.read('approval', used.slice('approval: '.length)));
		if (!approval) return;
		await this.#load([refOfCall(approval.call)]);
		const asked = this.#byRef.get(refOfCall(approval.call));
		if (!asked || asked === call || call.borrowed.length > 0) return;
		borrowVotes(call, asked.rows);
		if (asked.outcome === 'approved') this.#move(asked, row, () => (asked.outcome = 'duplicate'));
	}
}

/**
 * Indexes the log's new rows by call, off the path of the calls themselves. It stops after
 * `withinMs`, and gives how many rows are left. Workers may run it at the same time.
 */
export async function indexCalls(store: Store, withinMs = Infinity): Promise<number> {
	const deadline = performance.now() + withinMs;
	const { head } = await store.auditBounds();
	let position = await indexPosition(store);
	while (position.seq < head.seq && performance.now() < deadline) {
		const rows = await store.queryAudit({ cursor: position.seq, limit: ROWS_AT_ONCE });
		const seq = rows.at(-1)?.seq ?? head.seq;
		const batch = new Batch(store, asPosition(await store.read('position', OLDER_POSITION)).seq);
		await batch.take(
			rows.filter(({ event, timestamp }) => CALL_EVENTS.includes(event) && timestamp),
		);
		const postings = batch.postings();
		position = await changeIndex(store, position, seq, async (tx, records) => {
			await batch.save(tx, records);
			await addPostings(tx, postings, seq);
		});
	}
	return Math.max(0, head.seq - position.seq);
}

/** Takes the calls whose first row retention has removed out of the index. */
export async function forgetCalls(store: Store): Promise<void> {
	const { anchor } = await store.auditBounds();
	const query = { kind: 'callRows', cursor: callId(anchor.seq + 1), limit: ROWS_AT_ONCE } as const;
	let calls = await store.list(query);
	if (calls.length > 0) await dropPostings(store, (_, seq) => seq <= anchor.seq);
	for (; calls.length > 0; calls = await store.list(query)) {
		const old = calls;
		await store.transact((tx) => old.forEach(({ id }) => tx.remove('callRows', id)));
	}
}

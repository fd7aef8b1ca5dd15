import { fingerprint, type JsonObject } from '../base/json';
import type { AuditRow } from '../model/auditRow';
import type { RecordIndex, RecordKey, Store, Transaction } from '../model/store';
import { foldedName } from '../state/stops';
import { countReview, DAY_MS, recount } from './callCounts';
import { applyRow, callId, newSummary, type CallSummary } from './callSummary';
import { OpenRecords } from './openRecords';

const ROWS_AT_ONCE = 250;
const CALL_EVENTS = ['validate', 'policy', 'approval', 'execute', 'verify', 'rollback', 'settle'];
const POSITION = 'calls';
const NEAR_LIMIT_SHOWN_MS = 7 * DAY_MS;

/** An entry of one list, such as a user's calls. Its id is the list's name and then the call's id. */
export interface Listed {
	list: string;
	call: string;
}

export interface NearLimit {
	id: string;
	limit: string;
	used: string;
	max: string;
	tool: string;
	user: string;
	at: number;
	until: number;
}

export const LISTED_BY = ['approver', 'user', 'tool', 'workflowId'] as const;

const seqOf = (position?: object): number => (position as { seq: number } | undefined)?.seq ?? 0;

declare module '../model/store' {
	interface Records {
		callIndex: Listed;
		nearLimit: NearLimit;
		/** How far a reader has got. Each keeps its own form under its own id. */
		position: object;
	}
}

export function listName(field: (typeof LISTED_BY)[number], value: string): string {
	return `${field}/${fingerprint(foldedName(value)).slice(0, 16)}/`;
}

/** Rows of 1.0.0 have no name for their call, but its trace and its provider's id come close. */
function pointerOf({ details, trace_id: trace, call_id: id }: AuditRow): string {
	return `row/${details.call ?? fingerprint([trace, id]).slice(0, 24)}`;
}

/** Every record that only leads to a call. */
function entriesOf(call: CallSummary): Array<[list: string, id: string]> {
	const lists = [
		...(['user', 'tool', 'workflowId'] as const).map((field) => listName(field, call[field])),
		...call.votes.map(({ by }) => listName('approver', by)),
	];
	return lists.map((list) => [list, list + call.id]);
}

async function summaryAt(records: OpenRecords, pointer: string): Promise<CallSummary | undefined> {
	const listed = await records.find('callIndex', pointer);
	return listed && (await records.find('call', listed.call));
}

/** A call that runs on an approval which an earlier delivery asked for takes that one's place. */
async function takeOver(
	records: OpenRecords,
	call: CallSummary,
	approvalId: string,
): Promise<void> {
	const asked = await summaryAt(records, `approval/${approvalId}`);
	if (!asked || asked.id === call.id) return;
	call.votes = [...asked.votes];
	if (asked.outcome !== 'open') return;
	const repeated = records.set(
		'call',
		asked.id,
		{ ...asked, outcome: 'duplicate' as const },
		indexOfCall,
	);
	await recount(records, repeated, asked);
}

const indexOfCall = ({ outcome }: CallSummary): RecordIndex => ({ state: `call ${outcome}` });

async function indexRow(records: OpenRecords, row: AuditRow): Promise<void> {
	const known = row.event === 'validate' ? undefined : await summaryAt(records, pointerOf(row));
	const before = known && { outcome: known.outcome, wouldHave: known.wouldHave };
	const call = known ?? newSummary(row);
	const votes = call.votes.length;
	applyRow(call, row);
	records.set('call', call.id, call, indexOfCall);

	const { approvalId, nearlyFull = [] } = row.details;
	const point = (pointer: string): void => {
		call.pointers.push(pointer);
		records.set('callIndex', pointer, { list: '', call: call.id });
	};
	if (!known) point(pointerOf(row));
	if (row.outcome === 'requested') point(`approval/${approvalId}`);
	const used =
		row.outcome === 'run' && row.authz_reasons.find((why) => why.startsWith('approval: '));
	if (used) await takeOver(records, call, used.slice('approval: '.length));
	for (const [list, id] of !known || call.votes.length > votes ? entriesOf(call) : []) {
		records.set('callIndex', id, { list, call: call.id });
	}
	const at = Date.parse(row.timestamp);
	for (const { counter: id, expiresAt, ...tally } of call.testRun
		? []
		: (nearlyFull as JsonObject[])) {
		const pruneAt = Math.min(Number(expiresAt ?? Infinity), at + NEAR_LIMIT_SHOWN_MS);
		const near = { ...tally, id, tool: call.tool, user: call.user, at, until: pruneAt };
		records.set('nearLimit', String(id), near as NearLimit, () => ({ pruneAt }));
	}
	if (row.outcome === 'reviewed') await countReview(records, call, row);
	await recount(records, call, before);
}

/**
 * Folds the log's new rows into one summary for each call, off the path of the calls themselves.
 * It stops after `withinMs`, and gives how many rows are left. Workers may run it at the same time.
 */
export async function indexCalls(store: Store, withinMs = Infinity): Promise<number> {
	const deadline = performance.now() + withinMs;
	const { head } = await store.auditBounds();
	let seq = seqOf(await store.read('position', POSITION));
	while (seq < head.seq && performance.now() < deadline) {
		const from = seq;
		const rows = await store.queryAudit({ cursor: from, limit: ROWS_AT_ONCE });
		const ofCalls = rows.filter(({ event, timestamp }) => CALL_EVENTS.includes(event) && timestamp);
		const pointers = ofCalls.map((row): RecordKey => ({ kind: 'callIndex', id: pointerOf(row) }));
		const work = async (tx: Transaction): Promise<number> => {
			const stored = seqOf(await tx.get('position', POSITION));
			if (stored !== from) return stored;
			const records = new OpenRecords(tx);
			for (const row of ofCalls) await indexRow(records, row);
			const position = records.set('position', POSITION, { seq: rows.at(-1)?.seq ?? head.seq });
			records.save();
			return position.seq;
		};
		seq = await store.transact(work, {
			records: [{ kind: 'position', id: POSITION }, ...pointers],
		});
	}
	return Math.max(0, head.seq - seq);
}

/** Removes the summaries of calls whose first row retention has removed. */
export async function forgetCalls(store: Store): Promise<void> {
	const { anchor } = await store.auditBounds();
	const query = { kind: 'call', cursor: callId(anchor.seq + 1), limit: ROWS_AT_ONCE } as const;
	for (let calls; (calls = await store.list(query)).length > 0;) {
		const old = calls;
		await store.transact((tx) => {
			for (const call of old) {
				tx.remove('call', call.id);
				for (const id of [...call.pointers, ...entriesOf(call).map(([, one]) => one)])
					tx.remove('callIndex', id);
			}
		});
	}
}

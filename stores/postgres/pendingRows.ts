import type { AuditHead } from '../../core';
import type { Chain } from '../../core/operations';
import { chainRow } from '../chainRow';
import type { NewLogRow, PendingRows, Reader } from '../driver';
import { requireMeta, type Meta } from '../meta';
import type { Database } from './database';
import { TIMEOUTS } from './settings';
import { insertRows, packed, UNPACK } from './statement';

const AT_ONCE = 250;
// An auditor who may only read sees the rows that others have chained.
const NEWEST = `SELECT max(id) AS newest FROM @pending
	WHERE current_setting('transaction_read_only') = 'off' AND has_table_privilege(tableoid, 'INSERT')`;
// This lock is the turn to chain. Commits do not wait for it.
const TAKE_TURN = 'SELECT * FROM @meta FOR NO KEY UPDATE';
const OLDEST = `SELECT *, (SELECT time FROM @audit ORDER BY seq DESC LIMIT 1) AS head_time
	FROM @pending ORDER BY id LIMIT ${AT_ONCE}`;

type PendingRow = NewLogRow & { id: number; seal: string; head_time: number | null };

async function chainRows(
	transaction: Reader,
	meta: Meta,
	chain: Chain,
	pending: PendingRow[],
): Promise<void> {
	if (pending.length === 0) return;
	let head: AuditHead & { time: number | null } = {
		seq: meta.head_seq,
		mac: meta.head_mac,
		time: pending[0].head_time,
	};
	const rows = pending.map((row) => {
		// Commits overtake one another, and a range of time must still be an unbroken run of rows.
		const behind = (head.time ?? row.time) - row.time;
		const time = row.time + (behind > 0 && behind < TIMEOUTS.transaction ? behind : 0);
		return (head = chainRow(
			chain,
			head,
			{ ...row, time },
			row.seal === chain.sealPending(row.time, row.entry),
		));
	});
	const insert = insertRows('audit', rows);
	await transaction.all(
		`WITH added AS (${insert.sql}), removed AS (DELETE FROM @pending WHERE id = ANY(${UNPACK}::bigint[]))
		UPDATE @meta SET head_seq = ?, head_mac = ?`,
		[...insert.values, packed(pending.map(({ id }) => id)), head.seq, head.mac],
	);
}

/** A row is numbered under the locks of its commit, so it comes after those of every commit it saw. */
export function pendingRows(database: Database): PendingRows {
	async function chainOldest(chainOf: (meta: Meta) => Chain, held?: Reader): Promise<PendingRow[]> {
		if (held) {
			const meta = requireMeta((await held.all<Meta>(TAKE_TURN))[0]);
			const rows = await held.all<PendingRow>(OLDEST);
			await chainRows(held, meta, chainOf(meta), rows);
			return rows;
		}
		const { transaction, results } = await database.begin(`${TAKE_TURN}; ${OLDEST}`);
		try {
			const [[found], rows] = results.slice(-2) as [Meta[], PendingRow[]];
			const meta = requireMeta(found);
			await chainRows(transaction, meta, chainOf(meta), rows);
			await transaction.commit();
			return rows;
		} finally {
			await transaction.rollBack();
		}
	}

	return {
		async chainAll(chainOf, session): Promise<void> {
			const [{ newest }] = await (session ?? database).all<{ newest: number | null }>(NEWEST);
			for (let more = newest !== null; more;) {
				const rows = await chainOldest(chainOf, session);
				more = rows.length === AT_ONCE && rows[AT_ONCE - 1].id < newest!;
			}
		},
	};
}

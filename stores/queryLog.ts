import { setImmediate } from 'node:timers/promises';
import {
	ConfigurationError,
	type AuditEntry,
	type AuditHead,
	type AuditQuery,
	type AuditRow,
} from '../core';
import { aliasOf, auditEntry, ID_MARK, openReason, reasonLabel } from '../core/operations';
import { auditRow } from './auditRow';
import type { Driver, LogRow, SqlValue } from './driver';
import { unlockRows } from './personalParts';
import { storageKey } from './storageKey';

/** The most rows that one statement searches, and the most that it returns. */
const WINDOW = 10_000;
const PAGE = 1_000;
const BLANK = auditEntry({ event: 'validate', outcome: '' });

type Filter = [field: keyof AuditEntry, anyOf: string[]];
type Condition = [sql: string, ...values: SqlValue[]];

/** Only trace and time are indexed. Any other search goes a window at a time, and yields between. */
export async function queryLog(
	driver: Driver,
	query: AuditQuery,
	{ head, anchor }: { head: AuditHead; anchor: AuditHead },
): Promise<AuditRow[]> {
	const { cursor, newestFirst, limit } = query;
	const filters = filtersOf(query);
	const times = timeConditions(query);
	const conditions = [...times, ...filters.map((filter) => narrowing(driver, filter))];
	const isIndexed = conditions.length === 0 || query.where?.trace_id !== undefined;
	const window = isIndexed ? Infinity : WINDOW;
	const sql = `SELECT * FROM @audit WHERE ${joined([['seq >= ?', 0], ['seq <= ?', 0], ...conditions])} ORDER BY seq ${newestFirst ? 'DESC' : 'ASC'} LIMIT ?`;

	let low = Math.max(anchor.seq, newestFirst ? 0 : (cursor ?? 0)) + 1;
	let high = Math.min(head.seq, newestFirst ? (cursor ?? Infinity) - 1 : Infinity);
	const found: AuditRow[] = [];
	for (let step = 0; low <= high && found.length < limit; step++) {
		if (step > 0) await setImmediate();
		const first = newestFirst ? Math.max(low, high - window) : low;
		const last = newestFirst ? high : Math.min(high, low + window);
		const size = step === 0 ? Math.min(PAGE, Math.ceil(limit)) : PAGE;
		const rows = await driver.all<LogRow>(sql, [first, last, ...valuesOf(conditions), size]);
		const unlocked = await unlockRows(driver, rows.map(auditRow));
		found.push(...unlocked.filter((row) => filters.every((it) => matches(row, it))));

		const stoppedAt = rows.length === size ? rows[size - 1].seq : undefined;
		if (newestFirst) high = (stoppedAt ?? first) - 1;
		else low = (stoppedAt ?? last) + 1;

		if (step === 0 && !isIndexed && times.length > 0 && low <= high && found.length < limit) {
			const [span] = await driver.all<{ low: number | null; high: number | null }>(
				// The sums keep a planner from walking the log in order of seq.
				`SELECT min(seq + 0) AS low, max(seq + 0) AS high FROM @audit WHERE ${joined(times)}`,
				valuesOf(times),
			);
			low = Math.max(low, span.low ?? Infinity);
			high = Math.min(high, span.high ?? 0);
		}
	}
	return found.slice(0, limit);
}

function filtersOf({ where = {} }: AuditQuery): Filter[] {
	const filters = Object.entries(where).flatMap(([field, value]) =>
		value === undefined ? [] : [[field, [value].flat()] as Filter],
	);
	for (const [field] of filters) {
		if (field === 'details' || !Object.hasOwn(BLANK, field)) {
			throw new ConfigurationError(`The audit log cannot be searched by \`${field}\`.`);
		}
	}
	return filters;
}

function timeConditions({ from, to }: AuditQuery): Condition[] {
	const conditions: Condition[] = [];
	if (from !== undefined) conditions.push(['time >= ?', wholeTime(from)]);
	if (to !== undefined) conditions.push(['time < ?', wholeTime(to)]);
	return conditions;
}

function wholeTime(time: number): number {
	if (Number.isNaN(time)) throw new ConfigurationError('The time to search by is not a date.');
	return Math.min(Math.max(Math.ceil(time), Number.MIN_SAFE_INTEGER), Number.MAX_SAFE_INTEGER);
}

/** True of every row that matches, and of few others. */
function narrowing(driver: Driver, [field, values]: Filter): Condition {
	const isTrace = field === 'trace_id';
	const texts = values.flatMap((value) => {
		if (isTrace) return storageKey(value);
		if (Array.isArray(BLANK[field])) return JSON.stringify(openReason(value)).slice(0, -1);
		const stored = field === 'acting_user' ? [value, aliasOf(value)] : [value];
		const quoted = stored.map((text) => JSON.stringify(text));
		return field === 'agent_session_id' ? [...quoted, ID_MARK] : quoted;
	});
	const test = isTrace ? 'trace = ?' : `${driver.positionFunction}(entry, ?) > 0`;
	return [`(${texts.map(() => test).join(' OR ')})`, ...texts];
}

function matches(row: AuditRow, [field, values]: Filter): boolean {
	const actual = row[field];
	const labels = Array.isArray(actual) ? actual.map(reasonLabel) : [actual];
	return labels.some((label) => values.includes(label as string));
}

function joined(conditions: Condition[]): string {
	return conditions.map(([sql]) => sql).join(' AND ');
}

function valuesOf(conditions: Condition[]): SqlValue[] {
	return conditions.flatMap(([, ...values]) => values);
}

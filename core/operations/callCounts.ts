import { REFUSAL_CATEGORIES } from '../checks/list';
import type { AuditRow } from '../model/auditRow';
import type { Store } from '../model/store';
import { reasonLabels, type CallSummary } from './callSummary';
import type { OpenRecords } from './openRecords';
import { withReview, type ReviewerCounts } from './reviewerCounts';

export const HOUR_MS = 3_600_000;
/** Every time zone is a whole number of these from UTC. */
export const QUARTER_MS = HOUR_MS / 4;
export const DAY_MS = 24 * HOUR_MS;
/** A model can invent names without end. Past this many, the rest are counted as "other". */
const NAMES_KEPT = 100;
const PERIODS_KEPT = 100;

export type Tally = Record<string, number>;

/** The calls that began in one hour or one day, by UTC. */
export interface Counts {
	/** Their outcomes, by the number of the quarter of an hour. */
	quarters: Record<string, Tally>;
	/** By the JSON of tool, code and reason. */
	refusals: Tally;
	wouldHave: Tally;
	reviewer?: ReviewerCounts;
}

/** How often each tool's calls have reached each outcome. These only grow. Each name begins with `=`. */
export type Totals = Record<string, Tally>;

type Counted = Pick<CallSummary, 'at' | 'tool' | 'outcome' | 'code' | 'reasons' | 'wouldHave'>;

/** A call before and after a change. */
export interface Move {
	before?: Counted;
	after: Counted;
	/** An earlier release has counted it there. */
	isInTotals?: boolean;
}

const noCounts = (): Counts => ({ quarters: {}, refusals: {}, wouldHave: {} });

declare module '../model/store' {
	interface Records {
		/** `Totals` under the id "totals", and otherwise the counts of one period. */
		callCounts: Counts | Totals;
	}
}

export function periodId(length: number, time: number): string {
	return `${length === HOUR_MS ? 'hour' : 'day'}/${Math.floor(time / length)}`;
}

function bounded(names: object, name: string, other: string): string {
	return Object.hasOwn(names, name) || Object.keys(names).length < NAMES_KEPT ? name : other;
}

function count(tally: Tally, name: string, by = 1): void {
	tally[name] = Math.max(0, (tally[name] ?? 0) + by);
}

function countReasons(tally: Tally, { tool, reasons }: Counted, code: string): void {
	for (const reason of reasons.length > 0 ? reasons : ['']) {
		count(tally, bounded(tally, JSON.stringify([tool, code, reason]), '["other","",""]'));
	}
}

async function periodsOf(records: OpenRecords, { at }: { at: number }): Promise<Counts[]> {
	const periods: Counts[] = [];
	for (const length of [HOUR_MS, DAY_MS]) {
		const pruneAt = at + PERIODS_KEPT * length;
		periods.push(
			await records.edit('callCounts', periodId(length, at), noCounts, () => ({ pruneAt })),
		);
	}
	return periods;
}

export async function countReview(
	records: OpenRecords,
	call: CallSummary,
	row: AuditRow,
): Promise<void> {
	for (const counts of await periodsOf(records, call))
		counts.reviewer = withReview(counts.reviewer, row, call.id);
}

export function moveOf(call: CallSummary, change: () => void): Move {
	const before = call.rows.length > 0 ? { ...call } : undefined;
	change();
	return { before, after: { ...call } };
}

/** The names under which a call was counted as refused for a field, whose name may be personal. */
export function fieldRefusals({
	at,
	tool,
	rows,
}: CallSummary): Array<{ at: number; name: string[] }> {
	return rows.flatMap((row) =>
		reasonLabels(row)
			.filter((reason) => reason.startsWith('field.'))
			.map((reason) => ({ at, name: [tool, row.refusal_code, reason] })),
	);
}

/** The refusal still counts, with no field. */
export async function uncountField(
	records: OpenRecords,
	{ at, name: [tool, code, reason] }: { at: number; name: string[] },
): Promise<void> {
	const name = JSON.stringify([tool, code, reason]);
	for (const { refusals, wouldHave } of await periodsOf(records, { at })) {
		for (const tally of [refusals, wouldHave].filter((one) => one[name])) {
			if (--tally[name] === 0) delete tally[name];
			count(tally, JSON.stringify([tool, code, '']));
		}
	}
}

/** Moves a call from what it was counted as to what it is now. */
export async function recount(
	records: OpenRecords,
	{ before, after: call, isInTotals }: Move,
): Promise<void> {
	const changed = before?.outcome !== call.outcome;
	if (!changed && before.wouldHave === call.wouldHave) return;
	for (const counts of await periodsOf(records, call)) {
		const outcomes = (counts.quarters[Math.floor(call.at / QUARTER_MS)] ??= {});
		if (before) count(outcomes, before.outcome, -1);
		count(outcomes, call.outcome);
		if (changed && call.outcome === 'refused') countReasons(counts.refusals, call, call.code);
		if (call.wouldHave && !before?.wouldHave) countReasons(counts.wouldHave, call, call.wouldHave);
	}
	if (!changed || call.outcome === 'open' || isInTotals) return;
	const totals = await records.edit('callCounts', 'totals', (): Totals => ({}));
	// A name from a call that was never read as one of the registry's is the model's own.
	const isKnown = REFUSAL_CATEGORIES[call.code] !== 'proposal' && call.code !== 'unknown_tool';
	const tool = isKnown ? bounded(totals, `=${call.tool}`, '=other') : '=other';
	count((totals[tool] ??= {}), call.outcome);
}

/** The tools that calls have reached, apart from names that a model made up. */
export async function calledTools(store: Store): Promise<string[]> {
	const names = Object.keys((await store.read('callCounts', 'totals')) ?? {});
	return names.filter((name) => name !== '=other').map((name) => name.slice(1));
}

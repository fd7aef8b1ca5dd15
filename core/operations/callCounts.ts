import { REFUSAL_CATEGORIES } from '../checks/list';
import type { AuditRow } from '../model/auditRow';
import type { CallSummary } from './callSummary';
import { OpenRecords } from './openRecords';
import { withReview, type ReviewerCounts } from './reviewerCounts';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
/** A model can invent names without end. Past this many, the rest are counted as "other". */
const NAMES_KEPT = 100;
const PERIODS_KEPT = 100;

type Tally = Record<string, number>;

/** The calls that began in one hour or one day, by UTC. */
export interface Counts {
	outcomes: Tally;
	/** By the JSON of tool, code and reason. */
	refusals: Tally;
	wouldHave: Tally;
	reviewer?: ReviewerCounts;
}

/** How often each tool's calls have reached each outcome. These only grow. Each name begins with `=`. */
export type Totals = Record<string, Tally>;

export const noCounts = (): Counts => ({ outcomes: {}, refusals: {}, wouldHave: {} });

declare module '../model/store' {
	interface Records {
		/** `Totals` under the id "totals", and otherwise the counts of one period. */
		callCounts: Counts | Totals;
	}
}

export function periodId(length: number, time: number): string {
	return `${length}/${Math.floor(time / length)}`;
}

function bounded(names: object, name: string, other: string): string {
	return Object.hasOwn(names, name) || Object.keys(names).length < NAMES_KEPT ? name : other;
}

function count(tally: Tally, name: string, by = 1): void {
	tally[name] = Math.max(0, (tally[name] ?? 0) + by);
}

function countReasons(tally: Tally, { tool, reasons }: CallSummary, code: string): void {
	for (const reason of reasons.length > 0 ? reasons : ['']) {
		count(tally, bounded(tally, JSON.stringify([tool, code, reason]), '["other","",""]'));
	}
}

async function periodsOf(records: OpenRecords, { at }: CallSummary): Promise<Counts[]> {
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

/** Moves a call from what it was counted as to what it is now. */
export async function recount(
	records: OpenRecords,
	call: CallSummary,
	before?: Pick<CallSummary, 'outcome' | 'wouldHave'>,
): Promise<void> {
	const changed = before?.outcome !== call.outcome;
	if (!changed && before.wouldHave === call.wouldHave) return;
	for (const counts of await periodsOf(records, call)) {
		if (before) count(counts.outcomes, before.outcome, -1);
		count(counts.outcomes, call.outcome);
		if (changed && call.outcome === 'refused') countReasons(counts.refusals, call, call.code);
		if (call.wouldHave && !before?.wouldHave) countReasons(counts.wouldHave, call, call.wouldHave);
	}
	if (!changed || call.outcome === 'open') return;
	const totals = await records.edit('callCounts', 'totals', (): Totals => ({}));
	// A name from a call that was never read as one of the registry's is the model's own.
	const isKnown = REFUSAL_CATEGORIES[call.code] !== 'proposal' && call.code !== 'unknown_tool';
	const tool = isKnown ? bounded(totals, `=${call.tool}`, '=other') : '=other';
	count((totals[tool] ??= {}), call.outcome);
}

import { fromClock, toClock } from '../base/localTime';
import type { Store } from '../model/store';
import { DAY_MS, HOUR_MS, periodId, QUARTER_MS, type Counts, type Tally } from './callCounts';
import type { NearLimit } from './indexCalls';
import { LISTED, needsAPerson, type Needs } from './needsAPerson';
import { reviewerView, type ReviewerView } from './reviewerCounts';

export interface Ranked {
	tool: string;
	code: string;
	reason: string;
	count: number;
}

export interface Overview extends Needs {
	/** The oldest first. */
	periods: Array<{ start: number; outcomes: Tally }>;
	refusals: Ranked[];
	wouldHave: Ranked[];
	reviewer?: ReviewerView;
	nearLimits: NearLimit[];
}

function summed(tallies: Tally[]): Map<string, number> {
	const sums = new Map<string, number>();
	for (const [name, count] of tallies.flatMap(Object.entries))
		sums.set(name, (sums.get(name) ?? 0) + count);
	return sums;
}

function ranked(tallies: Tally[]): Ranked[] {
	return [...summed(tallies)]
		.sort(([, a], [, b]) => b - a)
		.map(([name, count]) => {
			const [tool, code, reason] = JSON.parse(name) as string[];
			return { tool, code, reason, count };
		});
}

/** When each of the last 24 hours or 30 days began, by the zone's clocks. */
function startsOf(span: 'day' | 'month', now: number, timeZone: string): number[] {
	const clock = +toClock(now, timeZone);
	const before = (count: number): number[] =>
		Array.from({ length: count }, (_, i) => count - 1 - i);
	if (span === 'day') return before(24).map((hours) => now - (clock % HOUR_MS) - hours * HOUR_MS);
	const midnight = clock - (clock % DAY_MS);
	return before(30).map((days) => +fromClock(new Date(midnight - days * DAY_MS), timeZone));
}

async function countsSince(
	store: Store,
	length: number,
	from: number,
	now: number,
): Promise<Counts[]> {
	const reads: Array<Promise<unknown>> = [];
	for (let start = from - (from % length); start <= now; start += length)
		reads.push(store.read('callCounts', periodId(length, start)));
	return (await Promise.all(reads)).filter(Boolean) as Counts[];
}

/** The last 24 hours or 30 days, and what needs a person now. Its cost does not grow with the log. */
export async function overview(
	store: Store,
	span: 'day' | 'month',
	now: number,
	timeZone = 'UTC',
): Promise<Overview> {
	const starts = startsOf(span, now, timeZone);
	const counts = await countsSince(store, span === 'day' ? HOUR_MS : DAY_MS, starts[0], now);
	const inPeriods = starts.map((): Tally[] => []);
	for (const [quarter, tally] of counts.flatMap(({ quarters }) => Object.entries(quarters)))
		inPeriods[starts.findLastIndex((start) => start <= +quarter * QUARTER_MS)]?.push(tally);
	const near = await store.list({ kind: 'nearLimit', limit: LISTED });
	const share = ({ used, max }: NearLimit): number => Number(used) / Number(max) || 1;
	return {
		...(await needsAPerson(store, now)),
		periods: starts.map((start, i) => ({
			start,
			outcomes: Object.fromEntries(summed(inPeriods[i])),
		})),
		refusals: ranked(counts.map(({ refusals }) => refusals)),
		wouldHave: ranked(counts.map(({ wouldHave }) => wouldHave)),
		reviewer: await reviewerView(store, counts),
		nearLimits: near.filter(({ until }) => now < until).sort((a, b) => share(b) - share(a)),
	};
}

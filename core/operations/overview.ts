import type { Approval } from '../approvals/approval';
import type { Claim } from '../claims/claim';
import type { Store } from '../model/store';
import { readStops, type Stop } from '../state/stops';
import { DAY_MS, HOUR_MS, noCounts, periodId, type Counts } from './callCounts';
import type { NearLimit } from './indexCalls';
import { reviewerView, type ReviewerView } from './reviewerCounts';
import { setUpProblems, type NodeProblems } from './setUpProblems';

/** How many of each list are read. The pages say "or more" from there. */
export const LISTED = 100;

export interface Ranked {
	tool: string;
	code: string;
	reason: string;
	count: number;
}

export interface Overview {
	now: number;
	/** The oldest first. */
	periods: Array<{ start: number; outcomes: Counts['outcomes'] }>;
	refusals: Ranked[];
	wouldHave: Ranked[];
	reviewer?: ReviewerView;
	nearLimits: NearLimit[];
	unknown: Claim[];
	pending: Approval[];
	stops: Stop[];
	setUps: NodeProblems[];
}

function ranked(tallies: Array<Record<string, number>>): Ranked[] {
	const sums = new Map<string, number>();
	for (const [name, count] of tallies.flatMap(Object.entries))
		sums.set(name, (sums.get(name) ?? 0) + count);
	return [...sums]
		.sort(([, a], [, b]) => b - a)
		.map(([name, count]) => {
			const [tool, code, reason] = JSON.parse(name) as string[];
			return { tool, code, reason, count };
		});
}

export function unknownCalls(store: Store, cursor?: string): Promise<Claim[]> {
	return store.list({ kind: 'claim', state: 'unknown', cursor, limit: LISTED });
}

/** The last 24 hours or 30 days, and what needs a person now. Its cost does not grow with the log. */
export async function overview(
	store: Store,
	span: 'day' | 'month',
	now: number,
): Promise<Overview> {
	const [length, count] = span === 'day' ? [HOUR_MS, 24] : [DAY_MS, 30];
	const starts = Array.from(
		{ length: count },
		(_, i) => (Math.floor(now / length) - count + 1 + i) * length,
	);
	const counts = await Promise.all(
		starts.map(
			async (start) => (await store.read('callCounts', periodId(length, start))) ?? noCounts(),
		),
	);
	const near = await store.list({ kind: 'nearLimit', limit: LISTED });
	const share = ({ used, max }: NearLimit): number => Number(used) / Number(max) || 1;
	return {
		now,
		periods: starts.map((start, i) => ({ start, outcomes: counts[i].outcomes })),
		refusals: ranked(counts.map(({ refusals }) => refusals)),
		wouldHave: ranked(counts.map(({ wouldHave }) => wouldHave)),
		reviewer: await reviewerView(store, counts),
		nearLimits: near.filter(({ until }) => now < until).sort((a, b) => share(b) - share(a)),
		unknown: await unknownCalls(store),
		pending: await store.list({ kind: 'approval', state: 'pending', limit: LISTED }),
		stops: await readStops(store),
		setUps: await setUpProblems(store),
	};
}

import type { AuditRow } from '../model/auditRow';
import type { Store } from '../model/store';
import type { Opinion, ReviewFigures } from '../reviewer/types';

const LATEST_KEPT = 8;

/** The reviews of one period. */
export interface ReviewerCounts {
	verdicts: Partial<Record<Opinion['verdict'], number>>;
	/** Of those that were no pass, how many stopped nothing. */
	watched: number;
	ms: number;
	tokensRead: number;
	tokensWritten: number;
	/** Reviews for which the provider counted no tokens. */
	uncounted: number;
	/** The latest that were no pass. Their reasons stay in the log, where they can be erased. */
	latest: Array<{ call: string; seq: number }>;
}

export interface ReviewerView extends Omit<ReviewerCounts, 'latest'> {
	reviews: number;
	latest: Array<{ call: string; row: AuditRow }>;
}

export function figuresOf({ details }: AuditRow): ReviewFigures | undefined {
	return details.reviewer as unknown as ReviewFigures | undefined;
}

function countsOf(row: AuditRow, call: string): ReviewerCounts {
	const { verdict, ms, tokens, wouldHave } = figuresOf(row)!;
	const objects = verdict !== 'pass';
	return {
		verdicts: { [verdict]: 1 },
		watched: Number(objects && Boolean(wouldHave || row.details.watching)),
		ms,
		tokensRead: tokens?.read ?? 0,
		tokensWritten: tokens?.written ?? 0,
		uncounted: tokens ? 0 : 1,
		latest: objects ? [{ call, seq: row.seq }] : [],
	};
}

function sum(earlier: ReviewerCounts, later: ReviewerCounts): ReviewerCounts {
	const verdicts: Record<string, number> = { ...earlier.verdicts };
	for (const [verdict, count] of Object.entries(later.verdicts))
		verdicts[verdict] = (verdicts[verdict] ?? 0) + count;
	return {
		verdicts,
		watched: earlier.watched + later.watched,
		ms: earlier.ms + later.ms,
		tokensRead: earlier.tokensRead + later.tokensRead,
		tokensWritten: earlier.tokensWritten + later.tokensWritten,
		uncounted: earlier.uncounted + later.uncounted,
		latest: [...later.latest, ...earlier.latest].slice(0, LATEST_KEPT),
	};
}

export function withReview(
	counts: ReviewerCounts | undefined,
	row: AuditRow,
	call: string,
): ReviewerCounts {
	return counts ? sum(counts, countsOf(row, call)) : countsOf(row, call);
}

/** `periods` has the oldest first. Undefined if nothing was reviewed in them. */
export async function reviewerView(
	store: Store,
	periods: Array<{ reviewer?: ReviewerCounts }>,
): Promise<ReviewerView | undefined> {
	const counts = periods.flatMap(({ reviewer }) => reviewer ?? []);
	if (counts.length === 0) return undefined;
	const total = counts.reduce(sum);
	const latest: ReviewerView['latest'] = [];
	for (const { call, seq } of total.latest) {
		const [row] = await store.queryAudit({ cursor: seq - 1, limit: 1 });
		if (row?.seq === seq) latest.push({ call, row });
	}
	return { ...total, latest, reviews: Object.values(total.verdicts).reduce((a, b) => a + b) };
}

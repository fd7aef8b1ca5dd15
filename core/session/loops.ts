import type { Call } from '../model/call';
import type { Trace } from '../model/trace';
import type { Hasher } from './learned';
import type { Run, SessionMemory, Tally } from './types';

type Kind = NonNullable<Trace['loop']>['kind'];

/** After `notice` runs the model is told, and after `most` the next is held. A longer pause starts afresh. */
const BOUNDS: Record<Kind, { notice: number; most: number; withinMs: number }> = {
	read: { notice: 3, most: 7, withinMs: 30_000 },
	write: { notice: 3, most: 5, withinMs: 600_000 },
	flood: { notice: 25, most: 50, withinMs: 600_000 },
};
const RUNS_KEPT = 12;

const NOTICES: Record<Kind, (count: number) => string> = {
	read: (count) =>
		`This call has now given the same result ${count} times. Use that result, or tell the user that you are still waiting.`,
	write: (count) =>
		`This very call has now run ${count} times. Send it again only if the user wants one more.`,
	flood: (count) =>
		`This tool has made ${count} changes in a few minutes. Go on only if the user asked for so many.`,
};

/** A call, as much as counting it needs. */
export interface Counted {
	call: Call;
	writes: boolean;
	now: number;
	hash: Hasher;
}

function placeOf({ call, hash }: Counted): Pick<Tally, 'execution' | 'request'> {
	return { execution: hash(call.origin?.execution ?? ''), request: hash(call.request ?? '') };
}

/** The items of one batch are no loop, however alike they are. */
function stillCounts(tally: Tally | undefined, kind: Kind, counted: Counted): tally is Tally {
	if (!tally || counted.now - tally.at >= BOUNDS[kind].withinMs) return false;
	const { execution, request } = placeOf(counted);
	return tally.execution !== execution || tally.request === request;
}

function earlierRun({ runs = [] }: SessionMemory, { call, hash }: Counted): Run | undefined {
	const key = hash(call.inputHash);
	return runs.find((run) => run.call === key && run.tool === call.tool);
}

function writesOf({ floods = [] }: SessionMemory, { call }: Counted): Tally | undefined {
	return floods.find(({ tool }) => tool === call.tool);
}

/** The loop that this call would carry on, if it has gone on too long. */
export function loopOf(memory: SessionMemory, counted: Counted): Trace['loop'] {
	const tallies: Array<[Kind, Tally | undefined]> = [
		[counted.writes ? 'write' : 'read', earlierRun(memory, counted)],
		['flood', counted.writes ? writesOf(memory, counted) : undefined],
	];
	for (const [kind, tally] of tallies) {
		const { most, withinMs } = BOUNDS[kind];
		if (!stillCounts(tally, kind, counted) || tally.count < most) continue;
		return {
			kind,
			count: tally.count,
			seconds: Math.ceil((tally.at + withinMs - counted.now) / 1000),
		};
	}
	return undefined;
}

/** Counts a call that ran. Gives a notice for the model if it is turning into a loop. */
export function countRun(
	memory: SessionMemory,
	counted: Counted,
	outcome: string,
): string | undefined {
	const { call, writes, now, hash } = counted;
	const kind = writes ? 'write' : 'read';
	// One answer on the main path, such as an order with many lines, counts once.
	const answer =
		call.origin && !call.origin.agent
			? hash(`${call.origin.execution} ${call.origin.answer}`)
			: undefined;
	if (answer && memory.runs?.[0].answer === answer) return undefined;
	// A person who let the loop go on is not asked again at once.
	const wasAllowed = call.trace?.loop !== undefined && call.approvalId !== undefined;
	const result = writes ? undefined : hash(outcome);
	const earlier = earlierRun(memory, counted);
	const goesOn = !wasAllowed && stillCounts(earlier, kind, counted) && earlier.result === result;
	const count = goesOn ? earlier.count + 1 : 1;
	const run: Run = {
		tool: call.tool,
		call: hash(call.inputHash),
		result,
		answer,
		count,
		at: now,
		...placeOf(counted),
	};
	// After a change, it makes sense to read again, and to set again what the same tool has changed.
	const isOutdated = (other: Run): boolean =>
		other === earlier || (writes && (other.result !== undefined || other.tool === call.tool));
	memory.runs = [run, ...(memory.runs ?? []).filter((other) => !isOutdated(other))].slice(
		0,
		RUNS_KEPT,
	);

	const notice = count >= BOUNDS[kind].notice ? NOTICES[kind](count) : undefined;
	if (!writes) return notice;

	const tally = writesOf(memory, counted);
	const before = !wasAllowed && stillCounts(tally, 'flood', counted) ? tally : undefined;
	const flood = {
		tool: call.tool,
		count: (before?.count ?? 0) + 1,
		at: before?.at ?? now,
		...placeOf(counted),
	};
	memory.floods = [flood, ...(memory.floods ?? []).filter((other) => other !== tally)].slice(
		0,
		RUNS_KEPT,
	);
	return notice ?? (flood.count === BOUNDS.flood.notice ? NOTICES.flood(flood.count) : undefined);
}

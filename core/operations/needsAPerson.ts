import type { Approval } from '../approvals/approval';
import type { Claim } from '../claims/claim';
import type { Store } from '../model/store';
import { readStops, stopFor } from '../state/stops';
import type { CallSummary } from './callSummary';
import { pageOfCalls } from './listCalls';
import { logHealth, type LogHealth } from './logHealth';
import { setUpProblems, type NodeProblems } from './setUpProblems';
import type { UnsentEvents } from './unsentEvents';

/** How many of each list are read. The pages say "at least" from there. */
export const LISTED = 100;
/** An approved call runs within moments, unless something is in its way. */
const RUNS_WITHIN_MS = 120_000;

/** All that will not end well by itself. */
export interface Needs {
	damage: LogHealth['damage'];
	setUps: NodeProblems[];
	unknown: Claim[];
	/** They ran and failed a check, or may have run and have no key to be resolved by. */
	toCheck: CallSummary[];
	pending: Approval[];
	/** Approved, and covered by a stop. */
	held: Approval[];
	/** Approved a while ago, and not run for another reason. */
	stuck: Approval[];
	unsent: UnsentEvents[];
}

export function unknownCalls(store: Store, cursor?: string): Promise<Claim[]> {
	return store.list({ kind: 'claim', state: 'unknown', cursor, limit: LISTED });
}

export function needsChecking({ outcome, key }: CallSummary): boolean {
	return outcome === 'unconfirmed' || (outcome === 'unknown' && !key);
}

export async function approvedNotRun(
	store: Store,
	now: number,
): Promise<Pick<Needs, 'held' | 'stuck'>> {
	const stops = await readStops(store);
	const approved = await store.list({ kind: 'approval', state: 'approved', limit: LISTED });
	const held = approved.filter(({ call }) => stopFor(stops, call));
	const isLate = ({ decidedAt = now }: Approval): boolean => now - decidedAt > RUNS_WITHIN_MS;
	return { held, stuck: approved.filter((one) => !held.includes(one) && isLate(one)) };
}

export async function needsAPerson(store: Store, now: number): Promise<Needs> {
	const doubted = await Promise.all(
		['unconfirmed', 'unknown'].map((outcome) => pageOfCalls(store, { outcome }, LISTED)),
	);
	return {
		damage: (await logHealth(store)).damage,
		setUps: await setUpProblems(store),
		unknown: await unknownCalls(store),
		toCheck: doubted.flatMap(({ calls }) => calls).filter(needsChecking),
		pending: await store.list({ kind: 'approval', state: 'pending', limit: LISTED }),
		...(await approvedNotRun(store, now)),
		unsent: await store.list({ kind: 'unsentEvents', state: 'failed', limit: LISTED }),
	};
}

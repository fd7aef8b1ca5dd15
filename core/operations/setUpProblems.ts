import type { SetUpProblem } from '../agent/attachedNames';
import { fingerprint } from '../base/json';
import type { Store } from '../model/store';
import { DAY_MS } from './callCounts';

/** What did not fit in one node's settings, at its latest run in production. */
export interface NodeProblems {
	workflowId: string;
	workflowName: string;
	node: string;
	problems: SetUpProblem[];
}

declare module '../model/store' {
	interface Records {
		setUpProblems: NodeProblems;
	}
}

/** A workflow that is deleted never says that it was mended. */
const KEPT_MS = 7 * DAY_MS;

const lastNoted = new WeakMap<Store, Map<string, string>>();

/** It asks the store only when they change, and once a day. */
export async function noteSetUpProblems(
	store: Store,
	guardId: string,
	found: NodeProblems,
): Promise<void> {
	const noted = lastNoted.get(store) ?? new Map<string, string>();
	const state = fingerprint([found, Math.floor(Date.now() / DAY_MS)]);
	if (noted.get(guardId) === state) return;
	await store.transact(async (tx) => {
		if (found.problems.length > 0)
			tx.put('setUpProblems', guardId, found, { pruneAt: tx.now + KEPT_MS });
		else if (await tx.get('setUpProblems', guardId)) tx.remove('setUpProblems', guardId);
	});
	lastNoted.set(store, noted.set(guardId, state));
}

export function setUpProblems(store: Store): Promise<NodeProblems[]> {
	return store.list({ kind: 'setUpProblems', limit: 100 });
}

export function problemInWords({ message, stops }: SetUpProblem): string {
	if (stops.length === 0) return message;
	return `${message} Until then, ${stops.join(' and ')} ${stops.length > 1 ? 'are' : 'is'} stopped.`;
}

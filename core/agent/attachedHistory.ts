import { foldName } from '../base/foldName';
import { fingerprint } from '../base/json';
import { RecentCache } from '../base/recentCache';
import type { Store } from '../model/store';

/** A tool or lookup as it is attached now. */
export interface AttachedNow {
	/** It outlasts a rename. */
	id: string;
	name: string;
	nodeName: string;
	arguments: string[];
}

/** All that one has been called and has taken, the oldest first. */
export interface Seen {
	id: string;
	names: string[];
	nodeNames: string[];
	arguments: string[];
}

interface History {
	seen: Seen[];
	/** The names that the node's settings held, folded. */
	typed: string[];
}

/** One limit of a form, and what it counted. */
export interface FormTally {
	id: string;
	/** A hash of its window and kind, and one of these with its fields. */
	shape: string;
	identity: string;
	toolIds: string[];
	/** The arguments and lookups that it reads. */
	reads: string[];
}

declare module '../model/store' {
	interface Records {
		attachedHistory: History;
		formTallies: { tallies: FormTally[] };
	}
}

const MAX_GONE = 200;

const union = (...lists: string[][]): string[] => [...new Set(lists.flat())];
const namesOf = ({ name, nodeName }: AttachedNow): string[] => [name, nodeName].map(foldName);

function nextHistory(known: History | undefined, now: AttachedNow[], typed: string[]): History {
	const held = new Set(now.flatMap(namesOf));
	const before = new Map(known?.seen.map((seen) => [seen.id, seen]));
	const seen = now.map((one): Seen => {
		const { names = [], nodeNames = [], arguments: taken = [] } = before.get(one.id) ?? {};
		before.delete(one.id);
		// A name that another node has taken still counts for this one, while a setting was made under it.
		const isRetyped = namesOf(one).some((name) => typed.includes(name));
		const keeps = (name: string): boolean =>
			!held.has(name) ||
			namesOf(one).includes(name) ||
			(!isRetyped && typed.includes(name) && known!.typed.includes(name));
		const kept = (list: string[]): string[] => list.filter((name) => keeps(foldName(name)));
		return {
			id: one.id,
			names: union(kept(names), [one.name]),
			nodeNames: union(kept(nodeNames), [one.nodeName]),
			arguments: union(taken, one.arguments),
		};
	});
	return { seen: [...seen, ...[...before.values()].slice(0, MAX_GONE)], typed };
}

const answered = new WeakMap<Store, RecentCache<string, unknown>>();

/** A set-up changes only with an edit, so the store is asked once for each. */
async function oncePerSetUp<Result>(
	store: Store,
	setUp: unknown,
	work: () => Promise<Result>,
): Promise<Result> {
	if (!answered.has(store)) answered.set(store, new RecentCache(512));
	const [cache, key] = [answered.get(store)!, fingerprint(setUp)];
	return (cache.get(key) ?? cache.set(key, await work())) as Result;
}

/** Notes what is attached to a guard now, and gives all that ever was. */
export async function noteAttached(
	store: Store,
	guardId: string,
	now: AttachedNow[],
	typed: string[],
): Promise<Seen[]> {
	return await oncePerSetUp(store, ['attached', guardId, now, typed], () =>
		store.transact(async (tx) => {
			const known = await tx.get('attachedHistory', guardId);
			const next = nextHistory(known, now, union(typed.map(foldName)));
			if (fingerprint(next) !== fingerprint(known ?? null))
				tx.put('attachedHistory', guardId, next);
			return next.seen;
		}),
	);
}

/**
 * The id that each limit counts under: that of the limit which it was before a tool, a lookup or an
 * argument was renamed. `present` are the arguments and lookups that there are now.
 */
export async function lastingTallyIds(
	store: Store,
	guardId: string,
	limits: FormTally[],
	present: string[],
): Promise<string[]> {
	if (limits.length === 0) return [];
	return await oncePerSetUp(store, ['tallies', guardId, limits, present], () =>
		store.transact(async (tx) => {
			const known = (await tx.get('formTallies', guardId))?.tallies ?? [];
			const taken = new Set(limits.map(({ id }) => id));
			const kept = limits.map((limit) => {
				const isFormer = (old: FormTally): boolean =>
					(old.id === limit.id || !taken.has(old.id)) &&
					old.shape === limit.shape &&
					old.toolIds.some((id) => limit.toolIds.includes(id)) &&
					(old.identity === limit.identity || old.reads.some((name) => !present.includes(name)));
				const { id } = known.find(isFormer) ?? limit;
				taken.add(id);
				return { ...limit, id };
			});
			const others = known.filter(({ id }) => !kept.some((limit) => limit.id === id));
			tx.put('formTallies', guardId, { tallies: [...kept, ...others.slice(0, MAX_GONE)] });
			return kept.map(({ id }) => id);
		}),
	);
}

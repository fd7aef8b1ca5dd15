import { fingerprint } from '../base/json';
import { RecentCache } from '../base/recentCache';
import type { Store } from '../model/store';

/** One node that has supplied a tool to a policy. */
export interface ToolNode {
	node: string;
	/** What the tool was called when it was last seen. */
	name: string;
	/** What its keys, limits and approvals go by. It never changes. */
	id: string;
}

/** By tool name. */
type Nodes = Record<string, string>;

declare module '../model/store' {
	interface Records {
		toolNodes: { nodes: ToolNode[] };
	}
}

function withNodes(known: ToolNode[], nodes: Nodes): ToolNode[] {
	const names = new Map(Object.entries(nodes).map(([name, node]) => [node, name]));
	const all = known.map((one) => ({ ...one, name: names.get(one.node) ?? one.name }));
	for (const [node, name] of names) {
		if (all.some((one) => one.node === node)) continue;
		// Workflows that share a policy share a tool by its name, and an import gives nodes new ids.
		const namesake = all.findLast((one) => one.name === name);
		const isTaken = all.some(({ id }) => id === name);
		all.push({ node, name, id: namesake?.id ?? (isTaken ? `${name} ${node}` : name) });
	}
	return all;
}

const resolved = new WeakMap<Store, RecentCache<string, Map<string, string>>>();

/** The ID of each tool that a node supplies: the name that it first had in this policy. */
export async function toolIds(
	store: Store,
	policy: string,
	nodes: Nodes,
): Promise<Map<string, string>> {
	if (!resolved.has(store)) resolved.set(store, new RecentCache(256));
	const cache = resolved.get(store)!;
	const asked = fingerprint([policy, nodes]);
	const cached = cache.get(asked);
	if (cached) return cached;
	const all = await store.transact(async (tx) => {
		const known = (await tx.get('toolNodes', policy))?.nodes ?? [];
		const next = withNodes(known, nodes);
		if (fingerprint(next) !== fingerprint(known)) tx.put('toolNodes', policy, { nodes: next });
		return new Map(next.map(({ node, id }) => [node, id]));
	});
	const ids = Object.entries(nodes).map(([name, node]) => [name, all.get(node)!] as const);
	return cache.set(asked, new Map(ids));
}

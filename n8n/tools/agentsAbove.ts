import type { Graph } from '../graph';

/** The nodes on the main path whose tool this node is, through any sub-agents. */
export function agentsAbove({ connections }: Graph, tool: string): string[] {
	const hostsOf = (name: string): string[] =>
		(connections[name]?.ai_tool ?? []).flatMap((targets) => targets ?? []).map(({ node }) => node);
	const above = new Set(hostsOf(tool));
	for (const name of above) for (const host of hostsOf(name)) above.add(host);
	return [...above].filter((name) => hostsOf(name).length === 0);
}

import { RecentCache, toList, type NamedOn } from '../../core';
import { loadRegistry, type Registry } from '../../core/registry';
import { namedBy, type NamedApprovers } from '../../core/review';
import { isGuardNode, type GraphNode } from '../../n8n';
import { savedNodes, workflowGraph } from '../internals';
import type { NodeContext } from './openGuard';

type Named = GraphNode & { id?: string };

const ASKING = ['approvalGate', 'guardTools', 'runToolCall', 'validateToolCall'];

function mentions(text: unknown, person: string): boolean {
	const escaped = person.replace(/[^\w\s]/g, (mark) => `\\${mark}`);
	const whole = new RegExp(`(?<![\\w.@+-])${escaped}(?![\\w@+-]|\\.\\w)`, 'i');
	return typeof text === 'string' && whole.test(text);
}

const registries = new RecentCache<string, { registry?: Registry }>(8);

/** Undefined if it has none, or one that only a run can read. */
function registryOn({ parameters = {} }: Named): Registry | undefined {
	const { registry: text, registrySource = 'text' } = parameters;
	if (registrySource !== 'text' || typeof text !== 'string' || text.startsWith('=')) return;
	return registries.getOrCreate(text, () => {
		try {
			return { registry: loadRegistry(text) };
		} catch {
			return {};
		}
	}).registry;
}

/** A rule that only mentions someone, as in `args.to != "ann@example.com"`, makes nobody an approver. */
function names(node: Named, person: string, toolName = ''): boolean {
	if (!isGuardNode(node, ...ASKING)) return false;
	if (mentions(node.parameters?.approvers, person)) return true;
	if (!mentions(node.parameters?.registry, person)) return false;
	const tools = registryOn(node)?.tools;
	if (!tools) return true;
	const own = tools.get(toolName);
	return (own ? [own] : [...tools.values()]).some((tool) => namedBy(tool).includes(person));
}

/** The nodes that make someone an approver: this one if it names them, or else those with the registry. */
export function nodesNaming(context: NodeContext, person: string): string[] {
	const nodes: Named[] = person ? workflowGraph(context).nodes : [];
	const ids = nodes.filter((node) => names(node, person)).flatMap(({ id }) => id ?? []);
	const own = context.getNode().id;
	return ids.includes(own) ? [own] : ids;
}

const theOnly = <One>(all: One[]): One | undefined => (all.length === 1 ? all[0] : undefined);

/** Asks n8n once for each workflow. */
export function approversReader(): (where: NamedOn) => Promise<NamedApprovers | undefined> {
	const workflows = new Map<string, ReturnType<typeof savedNodes>>();
	return async ({ workflowId, nodeIds, tool }) => {
		if (!workflows.has(workflowId)) workflows.set(workflowId, savedNodes(workflowId));
		const all = await workflows.get(workflowId);
		if (!all) return undefined;
		const same = all.filter(({ id }) => nodeIds.includes(id));
		const nodes = same.length > 0 ? same : all.filter((node) => isGuardNode(node, ...ASKING));
		const typed = theOnly(nodes.flatMap(({ parameters }) => parameters.approvers || []));
		return {
			names: (person) => nodes.some((node) => names(node, person, tool)),
			approvers: typeof typed === 'string' && !typed.startsWith('=') ? toList(typed) : undefined,
			tool: theOnly(nodes.flatMap((node) => registryOn(node)?.tools.get(tool) ?? [])),
		};
	};
}

import { foldName, isHeldBack, trackTools, type AttachedNames } from '../../core/agent';
import { mcpAnnotations } from '../internals';
import type { NodeContext, NodeGuard } from '../shared/openGuard';
import type { Attached } from './attachments';
import type { TypedOfTools } from './saidOfTools';

/** n8n begins the name of a server's tool with that of its node. */
function reprefixed(name: string, from: string, to: string): string {
	const [before, after] = [from, to].map((node) => node.replace(/[^a-zA-Z0-9]/g, '_'));
	return name.startsWith(before) ? after + name.slice(before.length) : name;
}

/**
 * Logs what MCP servers have changed, and fills in their tools' annotations. `unseen` are new
 * tools that may write. A node under Ask-First Tools has none, as a person sees each of its calls.
 */
export async function checkServerTools(
	context: NodeContext,
	guard: NodeGuard,
	tools: Attached[],
	names: AttachedNames<Attached>,
	marks: TypedOfTools['marks'],
): Promise<{ unseen: Attached[]; gone: string[] }> {
	const isMarked = (known: string[], only?: string): boolean =>
		marks.some(
			([mark, typed]) =>
				mark === (only ?? mark) &&
				typed.some((name) => known.map(foldName).includes(foldName(name))),
		);
	const unseen: Attached[] = [];
	const gone: string[] = [];
	const served = tools.filter(({ fromServer }) => fromServer);
	for (const node of new Set(served.map((tool) => tool.node))) {
		const { endpointUrl, sseEndpoint, include, includeTools } = node.parameters ?? {};
		const picked = include === 'selected' && Array.isArray(includeTools) && includeTools.length > 0;
		const own = served.filter((tool) => tool.node === node);
		// The list is kept under the node's first name, so that a rename lets no hidden tool through.
		const { nodeNames } = own
			.map((tool) => names.historyOf(tool))
			.reduce((a, b) => (b.nodeNames.length > a.nodeNames.length ? b : a));
		const asListed = (name: string): string => reprefixed(name, node.name, nodeNames[0]);
		const listed = await trackTools(guard, {
			source: [nodeNames[0], endpointUrl ?? sseEndpoint ?? ''],
			node: node.name,
			tools: own.map((tool) => ({ ...tool, name: asListed(tool.name) })),
			namedByBuilder: ({ name }) =>
				picked || isMarked(nodeNames.map((one) => reprefixed(name, nodeNames[0], one))),
			async annotations() {
				const found = await mcpAnnotations(context, node);
				return found && new Map([...found].map(([name, hints]) => [asListed(name), hints]));
			},
		});
		gone.push(...listed.filter((tool) => tool.gone).map(({ name }) => name));
		const asks = isMarked(nodeNames, 'askFirst');
		for (const tool of own) {
			const seen = listed.find(({ name }) => name === asListed(tool.name))!;
			tool.annotations = seen.annotations;
			if (isHeldBack(seen) && !asks) unseen.push(tool);
		}
	}
	return { unseen, gone };
}

export function heldBackHint({ name, node }: Attached): string {
	return `The server behind "${node.name}" has added ${name}, which may change things, so the model cannot call it yet. To allow it, name it under Ask-First, Run-Once or Read-Only Tools, or pick it under Tools to Include on "${node.name}".`;
}

import { isHeldBack, trackTools } from '../../core/agent';
import { foldName, type Marks } from '../../n8n';
import type { NodeContext, NodeGuard } from '../shared/openGuard';
import type { Attached } from './attachments';
import { mcpAnnotations } from './internals/mcpAnnotations';

/**
 * Logs what MCP servers have changed, and fills in their tools' annotations. `unseen` are new
 * tools that may write. A node under Ask-First Tools has none, as a person sees each of its calls.
 */
export async function checkServerTools(
	context: NodeContext,
	guard: NodeGuard,
	tools: Attached[],
	marks: Marks,
): Promise<{ unseen: Attached[]; gone: string[] }> {
	const named = new Set(Object.values(marks).flat().map(foldName));
	const unseen: Attached[] = [];
	const gone: string[] = [];
	const served = tools.filter(({ fromServer }) => fromServer);
	for (const node of new Set(served.map((tool) => tool.node))) {
		const { endpointUrl, sseEndpoint, include, includeTools } = node.parameters ?? {};
		const picked = include === 'selected' && Array.isArray(includeTools) && includeTools.length > 0;
		const own = served.filter((tool) => tool.node === node);
		const listed = await trackTools(guard, {
			source: [node.name, endpointUrl ?? sseEndpoint ?? ''],
			node: node.name,
			tools: own,
			namedByBuilder: ({ name }) => picked || named.has(foldName(name)),
			annotations: () => mcpAnnotations(context, node),
		});
		gone.push(...listed.filter((tool) => tool.gone).map(({ name }) => name));
		const asks = marks.askFirst.map(foldName).includes(foldName(node.name));
		for (const tool of own) {
			const seen = listed.find(({ name }) => name === tool.name)!;
			tool.annotations = seen.annotations;
			if (isHeldBack(seen) && !asks) unseen.push(tool);
		}
	}
	return { unseen, gone };
}

export function heldBackHint({ name, node }: Attached): string {
	return `The server behind "${node.name}" has added ${name}, which may change things, so the model cannot call it yet. To allow it, name it under Ask-First, Run-Once or Read-Only Tools, or pick it under Tools to Include on "${node.name}".`;
}

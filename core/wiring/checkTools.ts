import { retryFinding } from './checkEffects';
import { finding, type NodeFinding } from './finding';
import { inputsOf, isGuardNode, type Graph, type GraphNode } from './graph';
import { isAiNode, isBaseNode, isEffect, kindOf } from './nodeKind';

function toolsOf(graph: Graph, host: GraphNode): GraphNode[] {
	return inputsOf(graph, host, 'ai_tool')
		.map(({ node }) => node)
		.filter(({ disabled }) => !disabled);
}

/** It reaches no data and no service. */
function isInert(tool: GraphNode): boolean {
	return (
		isAiNode(tool, 'toolCalculator', 'toolThink', 'agentTool') ||
		isBaseNode(tool, 'dateTimeTool', 'cryptoTool')
	);
}

/** Reads count too: they cross tenants, and bring in text that nothing has sanitized. */
function bypasses(graph: Graph, host: GraphNode): NodeFinding[] {
	return (
		toolsOf(graph, host)
			// A tool with tools of its own, such as a review step, is judged by those.
			.filter((tool) => kindOf(tool) !== 'guard' && toolsOf(graph, tool).length === 0)
			.filter((tool) => !isInert(tool))
			.map((tool) =>
				finding(
					'unguarded-tool',
					tool,
					`is attached straight to "${host.name}", so its calls are not checked. Attach it to Guard Tools.`,
				),
			)
	);
}

function retries(graph: Graph, guard: GraphNode): NodeFinding[] {
	// n8n names the tool form of a node after the node.
	return toolsOf(graph, guard)
		.filter((tool) => tool.retryOnFail && !isInert(tool))
		.filter((tool) => isEffect({ ...tool, type: tool.type.replace(/Tool$/, '') }))
		.map(retryFinding);
}

export function checkTools(graph: Graph): NodeFinding[] {
	return graph.nodes.flatMap((host) => {
		if (host.disabled) return [];
		if (isGuardNode(host, 'guardTools')) return retries(graph, host);
		// What is attached to another of this package's nodes notifies approvers.
		return kindOf(host) === 'guard' ? [] : bypasses(graph, host);
	});
}

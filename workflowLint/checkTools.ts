import {
	inputsOf,
	isAiNode,
	isBaseNode,
	effectOf,
	isGuardNode,
	kindOf,
	waitsForPerson,
	type Graph,
	type GraphNode,
} from '../n8n';
import { retryFinding } from './checkEffects';
import { finding, type NodeFinding } from './finding';

const [TOOLS_INPUT, LOOKUPS_INPUT] = [0, 1];

function toolsOf(graph: Graph, host: GraphNode, input?: number): GraphNode[] {
	return inputsOf(graph, host, 'ai_tool', input)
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
	const guards = toolsOf(graph, host).filter((tool) => kindOf(tool) === 'guard');
	const guarded = new Set(guards.flatMap((guard) => toolsOf(graph, guard, TOOLS_INPUT)));
	return (
		toolsOf(graph, host)
			// A tool with tools of its own, such as a review step, is judged by those.
			.filter((tool) => kindOf(tool) !== 'guard' && toolsOf(graph, tool).length === 0)
			.filter((tool) => !isInert(tool) && !waitsForPerson(tool))
			.map((tool) => {
				const fix = guarded.has(tool) ? 'Delete that wire.' : 'Attach it to Guard Tools.';
				const problem = `is attached straight to "${host.name}", so its calls are not checked. ${fix}`;
				return finding('unguarded-tool', tool, problem);
			})
	);
}

function acts(tool: GraphNode): boolean {
	return !isInert(tool) && effectOf({ node: tool }).does !== 'reads';
}

function attachments(graph: Graph, guard: GraphNode): NodeFinding[] {
	const retrying = toolsOf(graph, guard, TOOLS_INPUT).filter((tool) => tool.retryOnFail);
	// Of a node that may do either, the user has said here that it is a lookup.
	const writing = toolsOf(graph, guard, LOOKUPS_INPUT).filter(
		(node) => effectOf({ node }).does === 'writes',
	);
	const problem = `changes something, and as a lookup of "${guard.name}" it runs before the call is allowed. Attach it to Tools.`;
	return [
		...retrying.filter(acts).map(retryFinding),
		...writing.map((lookup) => finding('unguarded-effect', lookup, problem)),
	];
}

export function checkTools(graph: Graph): NodeFinding[] {
	return graph.nodes.flatMap((host) => {
		if (host.disabled) return [];
		if (isGuardNode(host, 'guardTools', 'runToolCall')) return attachments(graph, host);
		// What is attached to another of this package's nodes notifies approvers.
		return kindOf(host) === 'guard' ? [] : bypasses(graph, host);
	});
}

import type { Graph } from '../graph';

/** Their library throws on `anyOf`, before any request is made. */
const REFUSES_CHOICES = /\.lmChatGoogleVertex$/;

function reached(graph: Graph, name: string, type: string): string[] {
	return (graph.connections[name]?.[type] ?? [])
		.flatMap((targets) => targets ?? [])
		.map(({ node }) => node);
}

/** Whether each model that may be shown this node's tools, as a fallback or by a selector too, takes `anyOf`. */
export function takesChoices(graph: Graph, supplier: string): boolean {
	const strict = graph.nodes.filter(
		({ type, disabled }) => !disabled && REFUSES_CHOICES.test(type),
	);
	const served = new Set(strict.map(({ name }) => name));
	for (const name of served)
		for (const next of reached(graph, name, 'ai_languageModel')) served.add(next);
	return !reached(graph, supplier, 'ai_tool').some((agent) => served.has(agent));
}

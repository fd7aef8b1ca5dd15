import { inputsOf, isGuardNode, type Graph, type GraphNode } from '../graph';
import { insertGuardTools, type Guarded } from '../insertGuardTools';
import { foldName } from './ownRegistry';
import { plainEffect } from './plainEffect';

const quoted = (nodes: GraphNode[]): string => nodes.map(({ name }) => `"${name}"`).join(', ');

/** A mark is a name in a list, so it must name one node, and that node must supply one tool. */
function effectOf(node: GraphNode, tools: GraphNode[]): 'reads' | 'writes' | undefined {
	const twins = tools.filter(({ name }) => foldName(name) === foldName(node.name));
	const isListable = twins.length === 1 && !/[,;\n]|^[\s=]|\s$/.test(node.name);
	if (!isListable || /mcp/i.test(node.type)) return undefined;
	// Older versions of a tool node take the tool's name from a parameter.
	const names = [node.name, node.parameters?.name].filter((name) => typeof name === 'string');
	const effects = names.map((name) => plainEffect({ name, node, description: '', schema: {} }));
	return effects.includes('writes') ? 'writes' : effects[0];
}

/**
 * A copy of an exported workflow, guarded. No tool is marked to run once or to ask first: only its
 * builder knows whether the same call twice is meant, and who should approve.
 */
export function protect<Workflow extends Graph>(
	original: Workflow,
	{ watch = false } = {},
): Guarded<Workflow> & { done: string[] } {
	const { workflow, remarks } = insertGuardTools(original);
	const done: string[] = [];
	for (const guard of workflow.nodes.slice(original.nodes.length)) {
		const tools = inputsOf(workflow, guard, 'ai_tool').map(({ node }) => node);
		const enabled = tools.filter(({ disabled }) => !disabled);
		const [reads, writes, unclear] = (['reads', 'writes', undefined] as const).map((effect) =>
			enabled.filter((tool) => effectOf(tool, tools) === effect),
		);
		const list = (nodes: GraphNode[]): string => nodes.map(({ name }) => name).join(', ');
		guard.parameters = {
			...(watch && { watch }),
			...(reads.length > 0 && { readOnlyTools: list(reads) }),
			...(writes.length > 0 && { writingTools: list(writes) }),
		};
		const [[{ node: host }]] = workflow.connections[guard.name].ai_tool as [[{ node: string }]];
		done.push(
			[
				`"${guard.name}" now ${watch ? 'watches' : 'guards'} the tools of "${host}".`,
				...(reads.length > 0 ? [`Marked as reading: ${quoted(reads)}`] : []),
				...(writes.length > 0 ? [`Marked as writing: ${quoted(writes)}`] : []),
				...(unclear.length > 0 ? [`Not marked, as it is not plain: ${quoted(unclear)}`] : []),
			].join('\n  '),
		);
	}
	for (const node of original.nodes.filter((one) => isGuardNode(one, 'guardTools'))) {
		const watches = node.parameters?.watch === true;
		if (watches === watch) continue;
		const [does, turn] = watches ? ['only watches', 'off'] : ['enforces', 'on'];
		remarks.push(
			`"${node.name}" was there already, and still ${does}. To change that, turn ${turn} Watch Only on it.`,
		);
	}
	return { workflow, remarks, done };
}

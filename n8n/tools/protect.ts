import { effectOf } from '../effect/effectOf';
import { inputsOf, isGuardNode, type Graph, type GraphNode } from '../graph';
import { insertGuardTools, type Guarded } from '../insertGuardTools';
const quoted = (nodes: GraphNode[]): string => nodes.map(({ name }) => `"${name}"`).join(', ');

const HEADINGS = {
	reads: 'Reads',
	writes: 'Writes',
	mayWrite: 'Taken to write, unless you name it under Read-Only Tools',
};

/** What the guard will take the tools to be. An MCP server's hints are read only as it runs. */
function summary(tools: GraphNode[]): string[] {
	return Object.entries(HEADINGS).flatMap(([does, heading]) => {
		const some = tools.filter((node) => !node.disabled && effectOf({ node }).does === does);
		return some.length > 0 ? [`${heading}: ${quoted(some)}`] : [];
	});
}

/**
 * A copy of an exported workflow, guarded. No tool is marked: the guard works out which ones read, and
 * only their builder knows whether the same call twice is meant, and who should approve.
 */
export function protect<Workflow extends Graph>(
	original: Workflow,
	{ watch = false } = {},
): Guarded<Workflow> & { done: string[] } {
	const { workflow, remarks } = insertGuardTools(original);
	const done: string[] = [];
	for (const guard of workflow.nodes.slice(original.nodes.length)) {
		const tools = inputsOf(workflow, guard, 'ai_tool').map(({ node }) => node);
		guard.parameters = watch ? { watch } : {};
		const [[{ node: host }]] = workflow.connections[guard.name].ai_tool as [[{ node: string }]];
		done.push(
			[
				`"${guard.name}" now ${watch ? 'watches' : 'guards'} the tools of "${host}".`,
				...summary(tools),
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

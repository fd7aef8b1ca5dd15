import { randomUUID } from 'node:crypto';
import { inputsOf, isGuardNode, type Graph, type GraphNode } from './graph';
import { waitsForPerson } from './nodeKind';
import { placeGuard, type PlacedNode } from './placeGuard';

export interface Guarded<Workflow> {
	workflow: Workflow;
	/** What was left as it was, and why. */
	remarks: string[];
}

const GUARD_TOOLS = 'n8n-nodes-tool-guard.guardTools';

const isSubAgent = ({ type }: GraphNode): boolean => type.endsWith('langchain.agentTool');

/** Other nodes with a Tool input pass their tools on, and give no model a list of its own. */
const takesTools = (node: GraphNode): boolean =>
	!isGuardNode(node, 'guardTools') &&
	!waitsForPerson(node) &&
	!node.type.endsWith('langchain.code');

function* freeNames({ nodes }: Graph): Generator<string, never> {
	const taken = new Set(nodes.map(({ name }) => name));
	for (let count = 0; ; count++) {
		const name = `Guard Tools${count || ''}`;
		if (!taken.has(name)) yield name;
	}
}

/**
 * A copy of an exported workflow with one Guard Tools, at its defaults, between each agent or MCP
 * server and its tools. A sub-agent stays where it is, and gets one of its own, so that it can pause.
 */
export function insertGuardTools<Workflow extends Graph>(original: Workflow): Guarded<Workflow> {
	const workflow = structuredClone(original);
	const remarks: string[] = [];
	const names = freeNames(original);
	const before = { ...workflow };
	for (const host of workflow.nodes.filter(takesTools) as PlacedNode[]) {
		const attached = inputsOf(before, host, 'ai_tool').map(({ node }) => node);
		for (const { name } of attached.filter(waitsForPerson)) {
			remarks.push(`"${name}" waits for a person, so it stays attached to "${host.name}".`);
		}
		const tools = attached.filter(
			(node) => !isGuardNode(node, 'guardTools') && !isSubAgent(node) && !waitsForPerson(node),
		);
		if (tools.length === 0) continue;

		const guard: PlacedNode = {
			id: randomUUID(),
			webhookId: randomUUID(),
			name: names.next().value,
			type: GUARD_TOOLS,
			typeVersion: 1,
			parameters: {},
			// n8n fails a node whose required input has nothing that is turned on.
			...(tools.every(({ disabled }) => disabled) && { disabled: true }),
		};
		for (const { name } of tools) {
			const targets = workflow.connections[name].ai_tool.flatMap((output) => output ?? []);
			for (const target of targets.filter(({ node }) => node === host.name)) {
				Object.assign(target, { node: guard.name, index: 0 });
			}
		}
		const toHost = { node: host.name, type: 'ai_tool', index: 0 };
		placeGuard(workflow, guard, host, tools);
		workflow.nodes.push(guard);
		workflow.connections[guard.name] = { ai_tool: [[toHost]] };
	}
	return { workflow, remarks };
}

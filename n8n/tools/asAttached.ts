import { isGuardNode, type Graph, type GraphNode } from '../graph';
import { withNotification } from './withNotification';

/** The ✨ button writes this whole value. In a list of rows, its key is only the row's place. */
const BUTTON = /^(=\{\{ \/\*n8n-auto-generated-fromAI-override\*\/ \$fromAI\(')([\w-]+)'/;
const BY_PLACE = /^[A-Za-z]+\d+_/;
const ROW_NAMES = ['name', 'fieldId', 'fieldName', 'column', 'key'];
const FROM_AI = /\$fromAI\(\s*['"`]([\w-]+)/gi;

const [TOOLS, LOOKUPS] = [0, 1];

function objectsIn(value: unknown): Array<Record<string, unknown>> {
	if (typeof value !== 'object' || value === null) return [];
	return [value as Record<string, unknown>, ...Object.values(value).flatMap(objectsIn)];
}

function keysIn(parameters: unknown): string[] {
	const texts = objectsIn(parameters).flatMap((one) =>
		Object.values(one).filter((v) => typeof v === 'string'),
	);
	return texts.flatMap((text) => [...text.matchAll(FROM_AI)].map(([, key]) => key));
}

/** By the key that ✨ gave a row's value, such as `parameters0_Value`, the row's own name. */
export function rowNames({ parameters }: GraphNode): Record<string, string> {
	if (!JSON.stringify(parameters ?? {}).includes('fromAI-override')) return {};
	const taken = new Set(keysIn(parameters));
	const names: Record<string, string> = {};
	for (const row of objectsIn(parameters)) {
		const typed = ROW_NAMES.map((field) => row[field]).find((name) => typeof name === 'string');
		const keys = Object.values(row).flatMap((value) => BUTTON.exec(String(value))?.[2] ?? []);
		if (!typed || typed.startsWith('=') || keys.length !== 1 || !BY_PLACE.test(keys[0])) continue;
		const name = typed
			.trim()
			.replace(/[^\w-]+/g, '_')
			.slice(0, 64);
		if (taken.has(name) || !/[a-z]/i.test(name) || name in Object.prototype) continue;
		taken.add(name);
		names[keys[0]] = name;
	}
	return names;
}

/** The names that a builder may use for a node's arguments. Undefined if only a run can tell. */
export function argumentsOf(node: GraphNode): string[] | undefined {
	if (node.type.startsWith('@n8n/')) return undefined;
	return [...keysIn(node.parameters), ...Object.values(rowNames(node))];
}

function withRowNames(node: GraphNode): GraphNode {
	const names = rowNames(node);
	if (Object.keys(names).length === 0) return node;
	const parameters = structuredClone(node.parameters);
	for (const row of objectsIn(parameters)) {
		for (const [field, value] of Object.entries(row)) {
			if (typeof value !== 'string') continue;
			row[field] = value.replace(FROM_AI, (call, key: string) =>
				Object.hasOwn(names, key) ? call.slice(0, -key.length) + names[key] : call,
			);
		}
	}
	return { ...node, parameters };
}

/**
 * A node as its guard runs it. Where no agent is shown its schema, its arguments are named like
 * their rows. On Notify, its fields read the notification.
 */
export function asAttached<Node extends GraphNode>(
	graph: Graph,
	guard: GraphNode,
	node: Node,
): Node {
	const inputs = (graph.connections[node.name]?.ai_tool ?? [])
		.flatMap((targets) => targets ?? [])
		.flatMap(({ node: to, index = 0 }) => (to === guard.name ? index : []));
	const hasTools = isGuardNode(guard, 'guardTools', 'runToolCall');
	if (hasTools && inputs.includes(TOOLS) && isGuardNode(guard, 'guardTools')) return node;
	const isCalled = hasTools && (inputs.includes(TOOLS) || inputs.includes(LOOKUPS));
	return (isCalled ? withRowNames(node) : withNotification(node)) as Node;
}

import { isObject, toList, valueAt, type Json, type JsonObject } from '../core';
import { foldName } from '../core/agent';
import { argumentsOf, inputsOf, isGuardNode, isMcpNode, type Graph, type GraphNode } from '../n8n';
import { finding, type NodeFinding } from './finding';

const NAMING = ['askFirstTools', 'runOnceTools', 'writingTools', 'readOnlyTools', 'forTools'];

export function rowsAt({ parameters }: GraphNode, path: string): JsonObject[] {
	return [valueAt(parameters as Json, path.split('.')) ?? []].flat().filter(isObject);
}

/** A server's tools are named after its node. */
function goesBy(node: GraphNode, typed: string): boolean {
	const [own, name] = [foldName(node.name), foldName(typed)];
	return own === name || (isMcpNode(node) && name.startsWith(`${own} `));
}

function unknownNames(graph: Graph, guard: GraphNode): string[] {
	const [tools, lookups] = [0, 1].map((input) =>
		inputsOf(graph, guard, 'ai_tool', input).map(({ node }) => node),
	);
	const form = [...rowsAt(guard, 'rules.rule'), ...rowsAt(guard, 'limits.limit')];
	const isOwn = (guard.parameters?.registrySource ?? 'attached') === 'attached';
	const typedTools = [
		...NAMING.map((name) => guard.parameters?.[name]),
		...form.map((row) => row.tools),
		...rowsAt(guard, 'options.answers.tool').map((row) => [row.tool]),
	].flatMap((names) => (isOwn ? toList(names) : []));
	const conditions = JSON.stringify(form.map((row) => ({ ...row, message: '' })));
	const facts = [...conditions.matchAll(/\bfacts\.(\w+)/g)].map(([, name]) => name);
	const lacks = (nodes: GraphNode[]) => (name: string) => !nodes.some((node) => goesBy(node, name));

	const taken = tools.map(argumentsOf);
	const fields = form
		.flatMap((row) => [row.field, row.perField])
		.flatMap((field) => /^\s*(?:args\.)?([\w-]+)\s*$/.exec(String(field ?? ''))?.[1] ?? [])
		.filter((name) => isOwn && name !== 'now');
	const isUnknown = (name: string): boolean =>
		taken.every((names) => names?.includes(name) === false);
	return [
		...typedTools.filter(lacks(tools)).map((name) => `the tool "${name}"`),
		...facts.filter(lacks(lookups)).map((name) => `the lookup "${name}"`),
		...fields.filter(isUnknown).map((name) => `the argument "${name}"`),
	];
}

/** Settings that name what is not attached. A run may still know it by an earlier name, which an export cannot. */
export function checkNames(graph: Graph): NodeFinding[] {
	return graph.nodes
		.filter((node) => !node.disabled && isGuardNode(node, 'guardTools', 'runToolCall'))
		.flatMap((guard) =>
			[...new Set(unknownNames(graph, guard))].map((what) =>
				finding(
					'unknown-name',
					guard,
					`names ${what}, which nothing attached to it goes by. Type the name that it has now, or remove it.`,
				),
			),
		);
}

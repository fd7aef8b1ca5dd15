import { ConfigurationError, isObject, messageOf, type Json } from '../../core';
import type { Graph } from '../../n8n';

export type Workflow = Graph & { name?: string };

const isListOf = (value: Json, test: (entry: Json) => boolean): boolean =>
	Array.isArray(value) && value.every(test);
const isMapOf = (value: Json, test: (entry: Json) => boolean): boolean =>
	isObject(value) && Object.values(value).every(test);

function isNode(node: Json): boolean {
	if (!isObject(node) || typeof node.name !== 'string' || typeof node.type !== 'string')
		return false;
	const { parameters = {}, notes = '' } = node;
	const isPlaced = isListOf(node.position ?? [], (part) => Math.abs(Number(part)) < 1e7);
	return isPlaced && isObject(parameters) && typeof notes === 'string';
}

function toWorkflow(file: string, value: Json): Workflow {
	const { nodes = null, connections = null } = isObject(value) ? value : {};
	if (!isListOf(nodes, isNode)) {
		throw new ConfigurationError(`${file}: "nodes" is not a list of nodes as n8n exports them.`);
	}
	const names = new Set((nodes as Array<{ name: string }>).map(({ name }) => name));
	const isTarget = (to: Json): boolean => isObject(to) && typeof to.node === 'string';
	const isOutput = (targets: Json): boolean => targets === null || isListOf(targets, isTarget);
	if (!isMapOf(connections, (types) => isMapOf(types, (outputs) => isListOf(outputs, isOutput)))) {
		throw new ConfigurationError(`${file}: "connections" is not as n8n exports it.`);
	}
	if (names.size < (nodes as Json[]).length) {
		throw new ConfigurationError(`${file}: two nodes have the same name.`);
	}
	return value as unknown as Workflow;
}

/**
 * The workflows in a download from the editor, the output of `n8n export:workflow` or an answer of
 * n8n's API. Undefined if the text is something else.
 */
export function readExport(
	file: string,
	text: string,
): { whole: Json; workflows: Workflow[] } | undefined {
	let value: Json;
	try {
		value = JSON.parse(text) as Json;
	} catch (error) {
		if (!/"nodes"\s*:\s*\[/.test(text)) return undefined;
		throw new ConfigurationError(`${file} is not valid JSON`, messageOf(error));
	}
	const entries = [isObject(value) && !value.nodes ? (value.data ?? value) : value].flat();
	if (entries.length === 0) throw new ConfigurationError(`${file} holds an empty list.`);
	const isWorkflow = (entry: Json): boolean => isObject(entry) && 'nodes' in entry;
	if (!entries.some(isWorkflow)) return undefined;
	return { whole: value, workflows: entries.map((entry) => toWorkflow(file, entry)) };
}

export function readWorkflows(file: string, text: string): Workflow[] | undefined {
	return readExport(file, text)?.workflows;
}

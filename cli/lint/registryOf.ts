import type { INodeProperties, INodePropertyCollection } from 'n8n-workflow';
import { isObject, type Json, type JsonObject } from '../../core';
import {
	compileRegistry,
	loadRegistry,
	toolsDocument,
	type Registry,
	type ToolForm,
} from '../../core/registry';
import { isGuardNode, type GraphNode } from '../../n8n';
import { toolsField } from '../../nodes/shared/fields/tools';

/** An export leaves out the defaults that n8n fills in before a node runs. */
function withDefaults(fields: INodeProperties[], given: Json): JsonObject {
	const form: JsonObject = isObject(given) ? { ...given } : {};
	for (const { name, type, options, displayOptions, default: fallback } of fields) {
		const conditions = Object.entries(displayOptions?.show ?? {});
		if (!conditions.every(([other, values]) => values?.includes(form[other] as string))) continue;
		const value = (form[name] ??= fallback as Json);
		if (type !== 'fixedCollection') continue;
		const [{ name: entry, values }] = options as INodePropertyCollection[];
		const rows = [isObject(value) ? (value[entry] ?? []) : []].flat();
		form[name] = { [entry]: rows.map((row) => withDefaults(values, row)) };
	}
	return form;
}

/** The registry that is written in a node. One in a credential is not part of an export. */
export function registryOf(node: GraphNode): Registry | undefined {
	const parameters = (node.parameters ?? {}) as JsonObject;
	const hasRegistry =
		isGuardNode(node, 'validateToolCall', 'guardTools', 'runToolCall') ||
		(isGuardNode(node, 'guardLedger') && parameters.resource === 'registry');
	if (!hasRegistry || node.disabled) return undefined;
	// By default these take their tools from other nodes.
	const borrows =
		isGuardNode(node, 'guardTools', 'runToolCall') || parameters.operation === 'describeTools';
	const { registrySource = borrows ? undefined : 'fields' } = parameters;
	if (registrySource === 'text') return loadRegistry(String(parameters.registry ?? ''));
	if (registrySource !== 'fields') return undefined;
	const { tool } = withDefaults([toolsField], parameters).tools as unknown as { tool: ToolForm[] };
	return compileRegistry(toolsDocument(tool));
}

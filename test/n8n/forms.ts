import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { node, workflow, type NodeSettings } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';

/** Two tools as the form saves them, which leaves out every default. */
export const TOOL_FORMS = {
	tool: [
		{
			name: 'pay',
			ask: 'rules',
			arguments: { argument: [{ name: 'amount', type: 'money', maximum: '1000' }] },
		},
		{ name: 'ping', class: 1 },
	],
};

/** Each has a tenant of its own, so that tests share no key or limit. */
export const formValidate = (parameters = {}, settings?: NodeSettings) =>
	node(
		'Validate',
		'guard.validateToolCall',
		1,
		{ tools: TOOL_FORMS, user: 'u1', tenant: randomUUID(), ...parameters },
		settings,
	);

/** A test run in which the node Items gives `items` to the steps. */
export function runOn(items: object[], ...steps: Array<INode | [INode, number]>) {
	return sharedN8n().run(
		workflow('Forms').chain(
			node('Start', 'manualTrigger', 1),
			node('List', 'set', 3.4, { mode: 'raw', jsonOutput: JSON.stringify({ items }) }),
			node('Items', 'splitOut', 1, { fieldToSplitOut: 'items' }),
			...steps,
		),
	);
}

/** What the node's drop-down of tools offers. */
export async function toolNames({ type, typeVersion, parameters, credentials }: INode) {
	const options = await sharedN8n().rest<Array<{ value: string }>>(
		'POST',
		'/dynamic-node-parameters/options',
		{
			nodeTypeAndVersion: { name: type, version: typeVersion },
			path: 'parameters.tool',
			methodName: 'getToolNames',
			currentNodeParameters: parameters,
			credentials,
		},
	);
	return options.map(({ value }) => value);
}

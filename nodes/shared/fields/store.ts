import type { INodeCredentialDescription, INodeProperties } from 'n8n-workflow';
import { CREDENTIAL } from '../credential';
import { openGuard, type NodeGuard } from '../openGuard';

/** The editor picks a credential by itself wherever it shows one, so it is shown only on request. */
export const storeField: INodeProperties = {
	displayName: 'Store',
	name: 'store',
	type: 'options',
	noDataExpression: true,
	default: 'embedded',
	description:
		'Where keys, approvals and the audit log are kept. Choose the same in every workflow that shares them.',
	options: [
		{
			name: 'Embedded',
			value: 'embedded',
			description: "In n8n's own folder. It needs no set-up.",
		},
		{
			name: 'From Credential',
			value: 'credential',
			description: 'For PostgreSQL, or for a registry that workflows share',
		},
	],
};

/** n8n takes any node with "tool" in its type for an agent's tool, and nags unless it finds this word. */
export const quietField: INodeProperties = {
	displayName: 'Not Filled by a Model',
	name: 'notFilledByModel',
	type: 'hidden',
	default: 'No field here takes $fromAI',
};

/**
 * For a node that holds the tools. A registry in a credential brings up that credential's picker.
 * The editor draws no Store at all if any field of that name offers only choices with a credential.
 */
export const entryStoreFields: INodeProperties[] = [
	{ ...storeField, displayOptions: { hide: { registrySource: ['credential'] } } },
	{
		displayName: 'Store',
		name: 'store',
		type: 'hidden',
		default: 'credential',
		displayOptions: { show: { registrySource: ['credential'] } },
	},
	quietField,
];

export const laterStoreFields: INodeProperties[] = [
	{
		...storeField,
		description: 'Where keys, approvals and the audit log are kept',
		options: [
			{
				name: 'As on the First Gate',
				value: 'embedded',
				description: 'Whatever Validate Tool Call or Approval Inbox has',
			},
			...storeField.options!.slice(1),
		],
	},
	quietField,
];

export const STORE_CREDENTIAL: INodeCredentialDescription[] = [
	{
		name: CREDENTIAL,
		required: true,
		testedBy: 'testToolGuard',
		displayOptions: { show: { store: ['credential'] } },
	},
];

export async function openChosenStore(
	context: Parameters<typeof openGuard>[0],
): Promise<NodeGuard> {
	return await openGuard(context, context.getNode().parameters.store === 'credential');
}

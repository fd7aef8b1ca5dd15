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
		'Where keys, approvals and the audit log are kept. Choose the same on every Tool Guard node.',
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

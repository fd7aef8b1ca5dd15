import type {
	INodeCredentialDescription,
	INodeProperties,
	IWebhookFunctions,
	IExecuteFunctions,
} from 'n8n-workflow';
import { CREDENTIAL } from '../credential';
import { openGuard, type NodeGuard } from '../openGuard';

/** For nodes that have no call to learn the store from. */
export const storeField: INodeProperties = {
	displayName: 'Store',
	name: 'store',
	type: 'options',
	noDataExpression: true,
	default: 'embedded',
	description: 'The store that your guarded workflows use',
	options: [
		{
			name: 'Embedded',
			value: 'embedded',
			description: 'The one that is used when no credential is picked',
		},
		{ name: 'From Credential', value: 'credential' },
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
	context: IExecuteFunctions | IWebhookFunctions,
): Promise<NodeGuard> {
	return await openGuard(context, context.getNode().parameters.store === 'credential');
}

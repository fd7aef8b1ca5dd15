import {
	NodeConnectionTypes,
	type IHookFunctions,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { STORE_CREDENTIAL, storeField } from '../shared/fields/store';
import { pageWebhooks } from '../shared/reviewLinks';
import { testToolGuard } from '../shared/testCredential';
import { answerBrowser } from './answerBrowser';
import { LOGIN_CREDENTIAL, readLogins, testLogins } from './logins';

const CREDENTIALS = [
	{ name: LOGIN_CREDENTIAL, required: true, testedBy: 'testLogins' },
	...STORE_CREDENTIAL,
];
const [page, form] = pageWebhooks('={{ $parameter.path }}', false);

export class GuardConsoleTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Guard Console Trigger',
		name: 'guardConsoleTrigger',
		icon: { light: 'file:../icons/toolGuard.svg', dark: 'file:../icons/toolGuard.dark.svg' },
		group: ['trigger'],
		version: 1,
		description: 'Serve pages that show what the agents did, with a stop switch',
		defaults: { name: 'Guard Console' },
		subtitle: '={{ $parameter.path }}',
		eventTriggerDescription: 'Open the test URL in a browser',
		activationMessage: "Open the console at this node's production URL.",
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: CREDENTIALS,
		webhooks: [
			page,
			{ ...form, ndvHideUrl: true },
			{ ...page, name: 'setup', path: '={{ $parameter.path }}/metrics', ndvHideUrl: true },
		],
		properties: [
			{
				displayName:
					'Publish this workflow, and open the production URL above. Nothing needs to follow this node.',
				name: 'publishNotice',
				type: 'notice',
				default: '',
			},
			{
				displayName: 'Path',
				name: 'path',
				type: 'string',
				noDataExpression: true,
				default: 'tool-guard',
				required: true,
				description: 'Prometheus finds its figures under this path, at /metrics',
			},
			storeField,
		],
	};

	methods = { credentialTest: { testToolGuard, testLogins } };

	/** There is nothing to register elsewhere. Publishing fails here if nobody could sign in. */
	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				return (await readLogins(this)).length > 0;
			},
			create: async (): Promise<boolean> => true,
			delete: async (): Promise<boolean> => true,
		},
	};

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		await answerBrowser(this);
		return { noWebhookResponse: true };
	}
}

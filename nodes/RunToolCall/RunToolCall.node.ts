import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { INPUTS } from '../GuardTools/attachments';
import { getToolNames } from '../shared/fields/registry';
import { REVIEWER_INPUT } from '../shared/fields/reviewer';
import { STORE_CREDENTIAL } from '../shared/fields/store';
import { watchSubtitle } from '../shared/fields/watch';
import { WAITING_WEBHOOKS } from '../shared/reviewLinks';
import { PERMANENT_PAGE_METHODS, serveWaitingPage } from '../shared/servePage';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { properties } from './properties';
import { runCalls } from './runCalls';

export class RunToolCall implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Run Tool Call',
		name: 'runToolCall',
		icon: { light: 'file:../icons/runToolCall.svg', dark: 'file:../icons/runToolCall.dark.svg' },
		group: ['transform'],
		version: 1,
		description: 'Check what a model proposes, ask a person if needed, and run the tool once',
		defaults: { name: 'Run Tool Call' },
		subtitle: watchSubtitle('"check, ask, run once"'),
		inputs: [
			NodeConnectionTypes.Main,
			...INPUTS.map((displayName) => ({
				type: NodeConnectionTypes.AiTool,
				displayName,
				required: displayName === 'Tools',
			})),
			REVIEWER_INPUT,
		],
		outputs: `={{ ['Not Done', 'Done', 'Try Again', 'No Call'].slice(0, $parameter.options?.noCallOutput ? 4 : $parameter.options?.secondTries > 0 ? 3 : 2).map((displayName) => ({ type: 'main', displayName })) }}`,
		credentials: STORE_CREDENTIAL,
		webhooks: WAITING_WEBHOOKS,
		properties,
	};

	methods = { credentialTest: { testToolGuard }, loadOptions: { getToolNames } };

	webhookMethods = PERMANENT_PAGE_METHODS;

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, () => runCalls(this));
	}

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return await serveWaitingPage(this);
	}
}

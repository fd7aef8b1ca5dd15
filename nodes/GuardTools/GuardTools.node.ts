import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type ISupplyDataFunctions,
	type IWebhookFunctions,
	type IWebhookResponseData,
	type SupplyData,
} from 'n8n-workflow';
import { REVIEWER_INPUT } from '../shared/fields/reviewer';
import { STORE_CREDENTIAL } from '../shared/fields/store';
import { watchSubtitle } from '../shared/fields/watch';
import { WAITING_WEBHOOKS } from '../shared/reviewLinks';
import { PERMANENT_PAGE_METHODS, serveWaitingPage } from '../shared/servePage';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { INPUTS } from './attachments';
import { executeCall } from './executeCall';
import { properties } from './properties';
import { supplyTools } from './supplyTools';

export class GuardTools implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Guard Tools',
		name: 'guardTools',
		icon: { light: 'file:../icons/guardTools.svg', dark: 'file:../icons/guardTools.dark.svg' },
		group: ['transform'],
		version: 1,
		description: "Validate, authorize, approve, run once and audit every call to an agent's tools",
		defaults: { name: 'Guard Tools' },
		subtitle: watchSubtitle('"checks every call"'),
		inputs: [
			...INPUTS.map((displayName) => ({
				type: NodeConnectionTypes.AiTool,
				displayName,
				required: displayName === 'Tools',
			})),
			REVIEWER_INPUT,
		],
		outputs: [NodeConnectionTypes.AiTool],
		outputNames: ['Tool'],
		credentials: STORE_CREDENTIAL,
		webhooks: WAITING_WEBHOOKS,
		properties,
	};

	methods = { credentialTest: { testToolGuard } };

	webhookMethods = PERMANENT_PAGE_METHODS;

	async supplyData(this: ISupplyDataFunctions): Promise<SupplyData> {
		return await withNodeErrors(this, () => supplyTools(this)).catch(
			(error: Error & { description?: string }) => {
				// n8n passes on only the message of a sub-node's error, and the fix must not be lost.
				if (error.description) error.message = `${error.message}. ${error.description}`;
				throw error;
			},
		);
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, () => executeCall(this));
	}

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return await serveWaitingPage(this);
	}
}

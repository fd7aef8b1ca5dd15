import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { currentAnswers } from '../../core/review';
import { DEFAULT_INBOX_PATH } from '../shared/fields/approval';
import { openChosenStore, STORE_CREDENTIAL, storeField } from '../shared/fields/store';
import { openGate } from '../shared/openGate';
import { inboxPath, pageWebhooks } from '../shared/reviewLinks';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { servePage } from '../shared/servePage';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';

export class ApprovalInboxTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Approval Inbox Trigger',
		name: 'approvalInboxTrigger',
		icon: {
			light: 'file:../icons/approvalInbox.svg',
			dark: 'file:../icons/approvalInbox.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		description:
			'Serve review pages for pending tool calls, and start the workflow on each decision',
		defaults: { name: 'Approval Inbox' },
		subtitle: '={{ $parameter.path }}',
		eventTriggerDescription: 'Waiting for a decision',
		activationMessage: 'Approvers can now open their links.',
		inputs: [],
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Not Approved', 'Approved'],
		credentials: STORE_CREDENTIAL,
		webhooks: pageWebhooks('={{ $parameter.path }}', false),
		properties: [
			{
				displayName:
					'Publish this workflow before approvers open their links. Links from test runs also go to the published workflow, so look for decisions under Executions.',
				name: 'publishNotice',
				type: 'notice',
				default: '',
			},
			{
				displayName: 'Path',
				name: 'path',
				type: 'string',
				noDataExpression: true,
				default: DEFAULT_INBOX_PATH,
				required: true,
				description: 'Give the same as Inbox Path on Approval Gate or Guard Tools',
			},
			storeField,
		],
	};

	methods = { credentialTest: { testToolGuard } };

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		const { decided } = await servePage(this, async () => ({
			guard: await openChosenStore(this),
			inbox: inboxPath(this.getNodeParameter('path')),
		}));
		const items = decided.map((approvalId) => ({ json: { approvalId } }));
		return { noWebhookResponse: true, workflowData: items.length > 0 ? [items] : undefined };
	}

	/** A seal names its execution, which exists only from here on. So the calls are sealed here. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, async () => {
			const guard = await openGate(this, this.getNode().parameters.store === 'credential');
			const ids = this.getInputData().flatMap(({ json }) =>
				json.approvalId ? [String(json.approvalId)] : [],
			);
			const answers = await currentAnswers(
				guard,
				ids.map((approvalId) => ({ status: 'waiting', approvalId })),
			);
			const routed = answers.map((answer, i) => ({
				answer,
				item: { json: {}, pairedItem: i },
				from: [i],
			}));
			return routeAnswers(this, guard, routed, REFUSED_OR_NOT);
		});
	}
}

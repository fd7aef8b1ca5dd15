import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import {
	approversField,
	identityHeaderField,
	inboxPathField,
	notifyFields,
} from '../shared/fields/approval';
import { laterStoreFields, STORE_CREDENTIAL } from '../shared/fields/store';
import { SIGNED_LINK_FIELD, WAITING_WEBHOOKS } from '../shared/reviewLinks';
import { PERMANENT_PAGE_METHODS, serveWaitingPage } from '../shared/servePage';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { gate } from './gate';

export class ApprovalGate implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Approval Gate',
		name: 'approvalGate',
		icon: { light: 'file:../icons/approvalGate.svg', dark: 'file:../icons/approvalGate.dark.svg' },
		group: ['transform'],
		version: 1,
		description: 'Have a person approve, edit or reject a tool call before it runs',
		defaults: { name: 'Approval Gate' },
		subtitle: '={{ $parameter.mode === "inbox" ? "answer pending" : "wait for a decision" }}',
		inputs: `={{ $parameter.notifyWith === 'workflow' ? [{ type: 'main' }] : [{ type: 'main' }, { type: 'ai_tool', displayName: 'Notify' }] }}`,
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Not Approved', 'Approved'],
		credentials: STORE_CREDENTIAL,
		webhooks: WAITING_WEBHOOKS,
		properties: [
			SIGNED_LINK_FIELD,
			{
				displayName: 'Mode',
				name: 'mode',
				type: 'options',
				noDataExpression: true,
				default: 'wait',
				options: [
					{
						name: 'Wait for the Decision',
						value: 'wait',
						description: 'The execution pauses, and each call goes on as soon as it is decided',
					},
					{
						name: 'Answer Pending',
						value: 'inbox',
						description: 'The execution goes on at once, and an Approval Inbox takes the decision',
					},
				],
			},
			{ ...inboxPathField, displayOptions: { show: { mode: ['inbox'] } } },
			approversField,
			...notifyFields(),
			...laterStoreFields,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					{
						displayName: 'Answer Pending First',
						name: 'answerFirst',
						type: 'boolean',
						noDataExpression: true,
						default: false,
						description:
							'Whether a call also leaves by Not Approved, as approval_pending, once its approvers have been told. A Respond to Webhook node there can say so before the wait.',
						displayOptions: { show: { '/mode': ['wait'] } },
					},
					identityHeaderField,
					{
						...inboxPathField,
						required: false,
						description:
							'The Path of a published Approval Inbox, which then serves the pages, and gives each approver a list of their requests',
						displayOptions: { show: { '/mode': ['wait'] } },
					},
				],
			},
		],
	};

	methods = { credentialTest: { testToolGuard } };

	webhookMethods = PERMANENT_PAGE_METHODS;

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, () => gate(this));
	}

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return await serveWaitingPage(this);
	}
}

import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';

export const DEFAULT_INBOX_PATH = 'tool-guard-approvals';

export const approversField: INodeProperties = {
	displayName: 'Approvers',
	name: 'approvers',
	type: 'string',
	default: '',
	placeholder: 'e.g. finance@example.com, support-lead@example.com',
	description:
		'Each gets a link of their own. Where the registry names approvers for a tool, those are asked instead. With none, there is one shared link.',
};

export function notifyFields(show: IDisplayOptions['show'] = {}): INodeProperties[] {
	return [
		{
			displayName: 'Notify With',
			name: 'notifyWith',
			type: 'options',
			noDataExpression: true,
			default: 'node',
			options: [
				{
					name: 'A Connected Node',
					value: 'node',
					description: 'Any node that works as a tool, such as Send Email or Slack',
				},
				{ name: 'A Workflow', value: 'workflow' },
			],
			displayOptions: { show },
		},
		{
			displayName:
				"Attach a node to Notify. No model is involved: fill in its fields with {{ $fromAI('approver') }}, and likewise 'subject', 'text', 'html' and 'url'. For buttons: 'slackBlocks', or 'telegramText', 'approveData' and 'rejectData'.",
			name: 'notifyNotice',
			type: 'notice',
			default: '',
			displayOptions: { show: { ...show, notifyWith: ['node'] } },
		},
		{
			displayName: 'Notification Workflow',
			name: 'notifyWorkflow',
			type: 'workflowSelector',
			default: '',
			required: true,
			description:
				'Runs once for each approver, on an item with their link and a ready-made message',
			displayOptions: { show: { ...show, notifyWith: ['workflow'] } },
		},
	];
}

export const inboxPathField: INodeProperties = {
	displayName: 'Inbox Path',
	name: 'inboxPath',
	type: 'string',
	noDataExpression: true,
	default: DEFAULT_INBOX_PATH,
	required: true,
	description: 'The Path of a published Approval Inbox node',
};

export const identityHeaderField: INodeProperties = {
	displayName: 'Identity Header',
	name: 'identityHeader',
	type: 'string',
	noDataExpression: true,
	default: '',
	placeholder: 'e.g. X-Forwarded-Email',
	description:
		'A header in which your SSO proxy names who is signed in. Use it only if n8n cannot be reached around the proxy.',
};

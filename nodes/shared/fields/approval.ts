import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';

export const DEFAULT_INBOX_PATH = 'tool-guard-approvals';

export const approversField: INodeProperties = {
	displayName: 'Approvers',
	name: 'approvers',
	type: 'string',
	default: '',
	placeholder: 'e.g. finance@example.com, support-lead@example.com',
	description:
		'Who decides. Attach a node such as Send Email to Notify, and each gets a link of their own. Where the registry names approvers for a tool, those are asked instead. With none, there is one shared link.',
};

/** `noteShown` says when the note on Notify is wanted. */
export function notifyFields(noteShown: IDisplayOptions['show'] = {}): INodeProperties[] {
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
		},
		{
			displayName:
				'Attach a node such as Send Email or Telegram to Notify, and press the sparkle button on its recipient and its message. The guard fills them in, and no model is involved.',
			name: 'notifyNotice',
			type: 'notice',
			default: '',
			displayOptions: { show: { ...noteShown, notifyWith: ['node'] } },
		},
		{
			displayName: 'Notification Workflow',
			name: 'notifyWorkflow',
			type: 'workflowSelector',
			default: '',
			required: true,
			description:
				'Runs once for each approver, on an item with their link and a ready-made message',
			displayOptions: { show: { notifyWith: ['workflow'] } },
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

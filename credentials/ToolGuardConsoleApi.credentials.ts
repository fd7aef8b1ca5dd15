import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

export class ToolGuardConsoleApi implements ICredentialType {
	name = 'toolGuardConsoleApi';

	// eslint-disable-next-line n8n-nodes-base/cred-class-field-display-name-missing-api -- it holds logins, and opens no API
	displayName = 'Guard Console Login';

	icon: Icon = {
		light: 'file:../nodes/icons/toolGuard.svg',
		dark: 'file:../nodes/icons/toolGuard.dark.svg',
	};

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-tool-guard';

	properties: INodeProperties[] = [
		{
			displayName: 'User',
			name: 'user',
			type: 'string',
			default: '',
			required: true,
			description:
				'May resolve calls and use the stop switch. The log names this user for each action.',
		},
		{
			displayName: 'Password',
			name: 'password',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			required: true,
			description: 'At least 12 characters',
		},
		{
			displayName: 'Read-Only User',
			name: 'readOnlyUser',
			type: 'string',
			default: '',
			description: 'For an auditor, or for Prometheus. If empty, there is none.',
		},
		{
			displayName: 'Read-Only Password',
			name: 'readOnlyPassword',
			type: 'string',
			typeOptions: { password: true },
			default: '',
		},
	];
}

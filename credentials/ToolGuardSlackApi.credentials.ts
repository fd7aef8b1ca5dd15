import type {
	IAuthenticateGeneric,
	Icon,
	ICredentialTestRequest,
	ICredentialType,
	INodeProperties,
} from 'n8n-workflow';

export class ToolGuardSlackApi implements ICredentialType {
	name = 'toolGuardSlackApi';

	displayName = 'Tool Guard Slack API';

	icon: Icon = {
		light: 'file:../nodes/icons/toolGuard.svg',
		dark: 'file:../nodes/icons/toolGuard.dark.svg',
	};

	documentationUrl = 'https://docs.n8n.io/integrations/builtin/credentials/slack/';

	properties: INodeProperties[] = [
		{
			displayName: 'Signing Secret',
			name: 'signingSecret',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			description: 'From Basic Information of the Slack app that posts the buttons',
		},
		{
			displayName: 'Bot Token',
			name: 'botToken',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			description:
				'With the scopes users:read and users:read.email, approvers can be named by mail address',
		},
		{
			displayName: 'API URL',
			name: 'apiUrl',
			type: 'string',
			default: 'https://slack.com/api',
			description: 'Leave it as it is, unless your Slack has an address of its own',
		},
	];

	authenticate: IAuthenticateGeneric = {
		type: 'generic',
		properties: { headers: { Authorization: '=Bearer {{ $credentials.botToken }}' } },
	};

	test: ICredentialTestRequest = {
		request: { baseURL: '={{ $credentials.apiUrl }}', url: '/auth.test', method: 'POST' },
		rules: [
			{
				type: 'responseSuccessBody',
				properties: { key: 'ok', value: false, message: 'Slack does not accept this token' },
			},
		],
	};
}

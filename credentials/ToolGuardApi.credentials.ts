import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

export class ToolGuardApi implements ICredentialType {
	name = 'toolGuardApi';

	// eslint-disable-next-line n8n-nodes-base/cred-class-field-display-name-missing-api -- it holds rules and a store, and opens no API
	displayName = 'Tool Guard';

	icon: Icon = {
		light: 'file:../nodes/icons/toolGuard.svg',
		dark: 'file:../nodes/icons/toolGuard.dark.svg',
	};

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-tool-guard';

	/** No field is ever hidden: n8n would drop its value on saving, and the Secret cannot be made again. */
	properties: INodeProperties[] = [
		{
			displayName: 'Store',
			name: 'store',
			type: 'options',
			default: 'embedded',
			description: 'Where keys, limits, approvals and the audit log are kept',
			options: [
				{ name: 'Embedded', value: 'embedded', description: "A file in n8n's own folder" },
				{ name: 'PostgreSQL', value: 'postgres', description: 'Needed in queue mode' },
			],
		},
		{
			displayName: 'Registry',
			name: 'registrySource',
			type: 'options',
			default: 'text',
			description:
				'The tools and their rules, for nodes whose Define Tools With is set to Credential',
			options: [
				{ name: 'YAML or JSON', value: 'text', description: 'Write it here' },
				{ name: 'File', value: 'file', description: "Read it from a file on n8n's machine" },
				{ name: 'None', value: 'none', description: 'Use this credential for its store only' },
			],
		},
		{
			displayName: 'Registry Text',
			name: 'registry',
			type: 'string',
			typeOptions: { rows: 6 },
			default: '',
			hint: 'Used when Registry is YAML or JSON',
			placeholder: 'version: 1\ntools:\n  issue_refund:\n    input: …',
		},
		{
			displayName: 'Registry File',
			name: 'registryFile',
			type: 'string',
			default: '',
			hint: 'Used when Registry is File',
			placeholder: 'e.g. /home/node/.n8n-files/registry.yaml',
			description:
				'Must be in a folder that n8n lets nodes read. It is read again when it changes.',
		},
		{
			displayName: 'Environment',
			name: 'environment',
			type: 'string',
			default: 'production',
			description: 'A tool that lists "environments" can be called only in those',
		},
		{
			displayName: 'The fields below are used only when Store is PostgreSQL',
			name: 'postgresNotice',
			type: 'notice',
			default: '',
		},
		{
			displayName: 'Host',
			name: 'host',
			type: 'string',
			default: 'localhost',
		},
		{ displayName: 'Port', name: 'port', type: 'number', default: 5432 },
		{
			displayName: 'Database',
			name: 'database',
			type: 'string',
			default: 'postgres',
		},
		{
			displayName: 'User',
			name: 'user',
			type: 'string',
			default: 'postgres',
		},
		{
			displayName: 'Password',
			name: 'password',
			type: 'string',
			typeOptions: { password: true },
			default: '',
		},
		{
			displayName: 'Schema',
			name: 'schema',
			type: 'string',
			default: 'tool_guard',
			description: 'Created if it does not exist',
		},
		{
			displayName: 'Secret',
			name: 'secret',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			hint: 'At least 32 random characters. Keep a copy: the store cannot be opened without it.',
			description:
				"It signs calls, links and the audit log. For a store that was moved here, use the embedded store's secret.",
		},
		{
			displayName: 'New Secret',
			name: 'newSecret',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			description:
				'Only to change the secret: fill it in, then run Guard Ledger with Store and Change Secret. Keep a copy of it.',
		},
		{
			displayName: 'TLS',
			name: 'tls',
			type: 'options',
			default: 'verify',
			options: [
				{ name: 'Verify the Server', value: 'verify' },
				{ name: 'Encrypt Only', value: 'require' },
				{ name: 'Off', value: 'disable' },
			],
		},
		// eslint-disable-next-line @n8n/community-nodes/credential-password-field -- a CA certificate is public
		{
			displayName: 'CA Certificate',
			name: 'caCertificate',
			type: 'string',
			typeOptions: { rows: 4 },
			default: '',
			description:
				'For Verify the Server, in PEM form. Leave empty if a public authority signed the certificate.',
		},
		{
			displayName: 'Max Connections',
			name: 'maxConnections',
			type: 'number',
			typeOptions: { minValue: 2 },
			default: 5,
			description: 'For each n8n process',
		},
	];
}

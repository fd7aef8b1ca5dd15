import type { INodeProperties } from 'n8n-workflow';

export const answerFields: INodeProperties[] = [
	{
		displayName: 'Worked If',
		name: 'workedIf',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. status = paid, sent',
		description:
			'A field of the answer and the values that mean success, or just a field that must be there. If empty, any answer counts that reports no failure.',
	},
	{
		displayName: 'Nothing Happened If',
		name: 'nothingHappenedIf',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. 400, 503',
		description:
			'HTTP statuses after which the service has certainly done nothing, or a field and its values, as in "code = declined". The call may then be sent again.',
	},
];

export const keepField: INodeProperties = {
	displayName: 'Remember a Call For',
	name: 'keep',
	type: 'options',
	noDataExpression: true,
	default: '30d',
	options: [
		{ name: '30 Days', value: '30d' },
		{ name: 'A Year', value: '366d' },
		{ name: 'All Time', value: 'forever' },
	],
};

/** For tools that no registry describes. */
export const answersField: INodeProperties = {
	displayName: 'Settings for One Tool',
	name: 'answers',
	type: 'fixedCollection',
	typeOptions: {
		multipleValues: true,
		fixedCollection: { itemTitle: '={{ $collection.item.value.tool }}' },
	},
	placeholder: 'Add Tool',
	default: {},
	description: 'For tools that go by their own schemas',
	options: [
		{
			displayName: 'Tool',
			name: 'tool',
			values: [
				{
					displayName: 'Tool',
					name: 'tool',
					type: 'string',
					noDataExpression: true,
					default: '',
					placeholder: 'e.g. Issue Refund',
					description: 'The name of an attached node',
				},
				{
					displayName: 'Same Call If These Match',
					name: 'onceKey',
					type: 'string',
					noDataExpression: true,
					default: '',
					placeholder: 'e.g. invoiceNumber',
					description:
						'The arguments that make a second call the same one. It then runs only once.',
				},
				{ ...keepField, displayOptions: { hide: { onceKey: [''] } } },
				...answerFields,
				{
					displayName: 'Let Secrets Through',
					name: 'showSecrets',
					type: 'boolean',
					noDataExpression: true,
					default: false,
					description:
						'Whether the model may read passwords and keys in its answers. The log still hides them.',
				},
			],
		},
	],
};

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

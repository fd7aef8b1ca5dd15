import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';

const ownSchemas = { registrySource: ['attached'] };

export function inputFields(show: IDisplayOptions['show'] = {}): INodeProperties[] {
	return [
		{
			displayName: 'Input Holds',
			name: 'inputHolds',
			type: 'options',
			noDataExpression: true,
			default: 'call',
			options: [
				{
					name: 'A Tool Call',
					value: 'call',
					description: "A tool's name and arguments, in the shape of any provider",
				},
				{ name: 'Arguments for One Tool', value: 'arguments' },
			],
			displayOptions: { show },
		},
		{
			displayName: 'Tool Name or ID',
			name: 'tool',
			type: 'options',
			typeOptions: {
				loadOptionsMethod: 'getToolNames',
				loadOptionsDependsOn: ['registrySource', 'registry', 'tools.tool'],
			},
			required: true,
			default: '',
			description:
				'Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
			displayOptions: { show: { ...show, inputHolds: ['arguments'] }, hide: ownSchemas },
		},
		// n8n tells a drop-down nothing of the nodes that are attached.
		{
			displayName: 'Tool Name',
			name: 'tool',
			type: 'string',
			default: '',
			placeholder: 'e.g. Issue Refund',
			description: 'The name of an attached node. Leave it empty if there is only one.',
			displayOptions: { show: { ...show, inputHolds: ['arguments'], ...ownSchemas } },
		},
	];
}

export const inputFieldOption: INodeProperties = {
	displayName: 'Input Field',
	name: 'inputField',
	type: 'string',
	noDataExpression: true,
	default: '',
	requiresDataPath: 'single',
	placeholder: 'e.g. body.call',
	description: "Where in the item the call is, if it is not the item itself or a Webhook's body",
};

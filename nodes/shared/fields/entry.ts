import type { INodeProperties } from 'n8n-workflow';

export const entryOptions: INodeProperties[] = [
	{
		displayName: 'Environment',
		name: 'environment',
		type: 'string',
		noDataExpression: true,
		default: 'production',
		description:
			'A tool that lists "environments" can be called only in those. A picked credential overrides this.',
	},
	{
		displayName: 'Test Runs',
		name: 'testRuns',
		type: 'options',
		noDataExpression: true,
		default: 'separate',
		description: 'How a run from the editor counts. Its effects are real either way.',
		options: [
			{
				name: 'Keep Apart From Production',
				value: 'separate',
				description: 'It has keys and limits of its own, and repeats nothing that has run',
			},
			{
				name: 'Count as Production',
				value: 'live',
				description: "It spends production's keys and limits",
			},
		],
	},
];

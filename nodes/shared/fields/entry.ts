import type { INodeProperties } from 'n8n-workflow';
import { everydayChecksField } from './everydayChecks';

export const entryOptions: INodeProperties[] = [
	{
		displayName: 'Environment',
		name: 'environment',
		type: 'string',
		noDataExpression: true,
		default: 'production',
		description:
			'Each environment has its own keys, limits and approvals. A tool that lists "environments" can be called only in those. A picked credential overrides this.',
	},
	everydayChecksField,
	{
		displayName: 'Policy Name',
		name: 'policyName',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. refunds',
		description:
			'Workflows with the same name here share their keys, limits and approvals. If empty, they share them only if their registry is in the same credential or file.',
	},
	{
		displayName: 'Record Cases',
		name: 'recordCases',
		type: 'boolean',
		noDataExpression: true,
		default: false,
		description:
			'Whether to keep each call for 7 days with its caller, facts and result, so that you can try new rules on it. Guard Ledger exports them.',
	},
	{
		displayName: 'Take Numbers Written as Text',
		name: 'numbersAsText',
		type: 'boolean',
		noDataExpression: true,
		default: false,
		description: 'Whether "12" counts as 12 where a number is expected',
	},
	{
		displayName: 'Test Runs',
		name: 'testRuns',
		type: 'options',
		noDataExpression: true,
		default: 'separate',
		description:
			'How a run from the editor or an evaluation counts. Its effects are real either way.',
		options: [
			{
				name: 'Keep Apart From Production',
				value: 'separate',
				description: "It repeats nothing that has run, and spends none of production's limits",
			},
			{
				name: 'Count as Production',
				value: 'live',
				description: "It spends production's keys and limits",
			},
		],
	},
];

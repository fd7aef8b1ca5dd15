import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError, toList, type Json } from '../../core';
import {
	describeClaim,
	findClaims,
	resetTestRuns,
	settleClaim,
	type ClaimFilter,
	type Settlement,
} from '../../core/operations';
import { jsonParameter } from './jsonParameter';
import {
	accountFields,
	asItems,
	filtersOf,
	limitFields,
	shownFor,
	takeRows,
	unlessRefused,
	type Operations,
} from './operation';

const settling = shownFor('claim', 'settle');

export const claimFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getAll',
		options: [
			{
				name: 'Get Many',
				value: 'getAll',
				action: 'Get many run once calls',
				description: 'List calls by what became of them',
			},
			{
				name: 'Reset Test Runs',
				value: 'resetTestRuns',
				action: 'Reset test runs',
				description: 'Forget the calls that were made from the editor, so that they can run again',
			},
			{
				name: 'Resolve',
				value: 'settle',
				action: 'Resolve an unknown call',
				description: 'Say whether an unknown call took effect',
			},
		],
		displayOptions: shownFor('claim'),
	},
	{
		displayName: 'State',
		name: 'claimState',
		type: 'options',
		default: 'unknown',
		options: [
			{ name: 'Done', value: 'succeeded' },
			{ name: 'Had No Effect', value: 'released', description: 'It may run again' },
			{ name: 'Not Confirmed', value: 'unverified', description: 'It ran, and failed a check' },
			{ name: 'Running', value: 'running' },
			{ name: 'Unknown', value: 'unknown', description: 'It may or may not have taken effect' },
		],
		displayOptions: shownFor('claim', 'getAll'),
	},
	...limitFields(shownFor('claim', 'getAll')),
	{
		displayName: 'Filters',
		name: 'filters',
		type: 'collection',
		placeholder: 'Add Filter',
		default: {},
		options: [
			{ displayName: 'Tenant', name: 'tenant', type: 'string', default: '' },
			{
				displayName: 'Tools',
				name: 'tools',
				type: 'string',
				default: '',
				placeholder: 'e.g. issue_refund, send_email',
			},
			{ displayName: 'Workflow ID', name: 'workflowId', type: 'string', default: '' },
		],
		displayOptions: shownFor('claim', 'getAll', 'resetTestRuns'),
	},
	{
		displayName: 'Key',
		name: 'key',
		type: 'string',
		required: true,
		default: '',
		description: 'The "key" of a call from Get Many',
		displayOptions: settling,
	},
	{
		displayName: 'Outcome',
		name: 'outcome',
		type: 'options',
		default: 'succeeded',
		options: [
			{
				name: 'It Took Effect',
				value: 'succeeded',
				description: 'Repeats are answered as duplicates',
			},
			{ name: 'It Had No Effect', value: 'released', description: 'The call may run again' },
		],
		displayOptions: settling,
	},
	{
		displayName: 'Result',
		name: 'result',
		type: 'json',
		default: '',
		description: 'If it took effect: what the tool would have returned. Repeats are given this.',
		displayOptions: { show: { ...settling.show, outcome: ['succeeded'] } },
	},
	...accountFields(shownFor('claim', 'settle', 'resetTestRuns')),
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		options: [
			{
				displayName: 'Grace Period (Minutes)',
				name: 'graceMinutes',
				type: 'number',
				typeOptions: { minValue: 0 },
				default: 10,
				description:
					'How long a call that has timed out could still reach the service. Until then it cannot be resolved as having had no effect.',
			},
		],
		displayOptions: settling,
	},
];

function claimFilter(request: Parameters<Operations[string]>[0]): ClaimFilter {
	const { tools, ...others } = filtersOf(request);
	return { ...others, tools: tools === undefined ? undefined : toList(tools) };
}

export const claimOperations: Operations = {
	async getAll(request) {
		const claims = findClaims(
			request.guard.store,
			request.read('claimState'),
			claimFilter(request),
		);
		return await takeRows(request, claims, describeClaim);
	},

	async resetTestRuns(request) {
		const account = { by: request.text('by'), reason: request.text('reason') };
		return asItems(...(await resetTestRuns(request.guard, claimFilter(request), account)));
	},

	async settle({ guard, read, text }) {
		const outcome = read<Settlement['outcome']>('outcome');
		const graceMinutes = Number(read<unknown>('options.graceMinutes', 10));
		if (!['succeeded', 'released'].includes(outcome) || !(graceMinutes >= 0)) {
			throw new ConfigurationError(
				'The call cannot be resolved with these values',
				'Outcome must be "succeeded" or "released", and the grace period a number of minutes.',
			);
		}
		const result = outcome === 'succeeded' ? jsonParameter<Json>(read('result'), 'Result') : null;
		const settlement = {
			key: text('key'),
			outcome,
			result: result ?? null,
			by: text('by'),
			reason: text('reason'),
		};
		return asItems(
			unlessRefused(await settleClaim(guard, { ...settlement, graceMs: graceMinutes * 60_000 })),
		);
	},
};

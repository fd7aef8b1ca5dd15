import { Readable } from 'node:stream';
import type { INodeProperties } from 'n8n-workflow';
import {
	allCalls,
	CALL_OUTCOMES,
	catchUp,
	describeCall,
	erasePerson,
	exportCalls,
	OUTCOME_WORDS,
	type CallFilter,
} from '../../core/operations';
import { timeOf } from './auditQuery';
import {
	accountFields,
	asItems,
	filtersOf,
	limitFields,
	limitOf,
	shownFor,
	takeRows,
	type Operations,
	type Request,
} from './operation';

const textFilter = (displayName: string, name: string): INodeProperties => ({
	displayName,
	name,
	type: 'string',
	default: '',
});

export const callFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getAll',
		options: [
			{
				name: 'Erase a Person',
				value: 'erase',
				action: 'Erase a person',
				description: 'Remove one user, and what they sent and got, for good',
			},
			{
				name: 'Export',
				value: 'export',
				action: 'Export calls',
				description: 'Write a CSV file with one row for each call',
			},
			{
				name: 'Get Many',
				value: 'getAll',
				action: 'Get many calls',
				description: 'One item for each call, the newest first',
			},
		],
		displayOptions: shownFor('call'),
	},
	...limitFields(shownFor('call', 'getAll')),
	{
		displayName: 'Filters',
		name: 'filters',
		type: 'collection',
		placeholder: 'Add Filter',
		default: {},
		options: [
			textFilter('Approver', 'approver'),
			textFilter('Environment', 'environment'),
			{ displayName: 'From', name: 'from', type: 'dateTime', default: '' },
			{
				displayName: 'Outcome',
				name: 'outcome',
				type: 'options',
				default: 'refused',
				options: CALL_OUTCOMES.map((value) => ({ name: OUTCOME_WORDS[value], value })),
			},
			{
				...textFilter('Search', 'search'),
				description: 'Words or numbers that the call has, such as an order number',
			},
			textFilter('Tenant', 'tenant'),
			{ displayName: 'To', name: 'to', type: 'dateTime', default: '' },
			textFilter('Tool', 'tool'),
			textFilter('User', 'user'),
			textFilter('Workflow ID', 'workflowId'),
		],
		displayOptions: shownFor('call', 'getAll', 'export'),
	},
	{
		displayName: 'User',
		name: 'user',
		type: 'string',
		required: true,
		default: '',
		description: 'Exactly as the log shows it',
		displayOptions: shownFor('call', 'erase'),
	},
	{
		displayName: 'Tenant',
		name: 'tenant',
		type: 'string',
		default: '',
		description: 'If empty, the user is erased in every tenant',
		displayOptions: shownFor('call', 'erase'),
	},
	...accountFields(shownFor('call', 'erase')),
];

async function callFilter(request: Request): Promise<CallFilter> {
	await catchUp(request.guard);
	const { from, to, ...names } = filtersOf(request);
	return { ...names, from: timeOf(request, from), to: timeOf(request, to) };
}

export const callOperations: Operations = {
	async getAll(request) {
		const { store } = request.guard;
		const calls = allCalls(store, await callFilter(request), Math.min(limitOf(request), 200));
		return await takeRows(request, calls, describeCall);
	},

	async export(request) {
		const text = Readable.from(
			exportCalls(request.guard.store, await callFilter(request), request.guard.timeZone),
			{
				objectMode: false,
			},
		);
		const data = await request.context.helpers.prepareBinaryData(text, 'calls.csv', 'text/csv');
		return [{ json: { fileName: 'calls.csv' }, binary: { data } }];
	},

	async erase({ guard, text }) {
		const person = { user: text('user'), tenant: text('tenant') || undefined };
		return asItems(await erasePerson(guard, person, { by: text('by'), reason: text('reason') }));
	},
};

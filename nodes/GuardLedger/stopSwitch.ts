import type { INodeExecutionData, INodeProperties } from 'n8n-workflow';
import { readStops, type Stop } from '../../core';
import { releaseStopped, switchStop } from '../../core/operations';
import { accountFields, asItems, shownFor, type Operations, type Request } from './operation';

const switching = shownFor('stop', 'stop', 'start');

export const stopFields: INodeProperties[] = [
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
				action: 'Get many stops',
				description: 'List what is stopped',
			},
			{
				name: 'Start Again',
				value: 'start',
				action: 'Start calls again',
				description: 'Lift a stop',
			},
			{
				name: 'Stop',
				value: 'stop',
				action: 'Stop calls',
				description: 'Let no more calls run, on any worker',
			},
		],
		displayOptions: shownFor('stop'),
	},
	{
		displayName: 'Calls Of',
		name: 'scope',
		type: 'options',
		default: 'tool',
		options: [
			{ name: 'A Tenant', value: 'tenant' },
			{ name: 'A Tool', value: 'tool' },
			{ name: 'A User', value: 'user' },
			{ name: 'Everything', value: 'everything' },
		],
		displayOptions: switching,
	},
	{
		displayName: 'Name',
		name: 'name',
		type: 'string',
		required: true,
		default: '',
		description: 'Of the tool, user or tenant, as the log shows it',
		displayOptions: { ...switching, hide: { scope: ['everything'] } },
	},
	...accountFields(switching),
];

const described = ({ at, ...stop }: Stop): object => ({
	...stop,
	since: new Date(at).toISOString(),
});

async function turn(
	{ guard, text }: Request,
	action: 'stop' | 'start',
): Promise<INodeExecutionData[]> {
	const target = { scope: text('scope') as Stop['scope'], name: text('name') };
	const stops = await switchStop(guard, action, target, { by: text('by'), reason: text('reason') });
	if (action === 'start') await guard.wake?.(await releaseStopped(guard));
	return asItems({ stops: stops.map(described) });
}

export const stopOperations: Operations = {
	getAll: async ({ guard }) => asItems(...(await readStops(guard.store)).map(described)),
	stop: (request) => turn(request, 'stop'),
	start: (request) => turn(request, 'start'),
};

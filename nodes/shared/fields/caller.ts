import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { readCaller, type CallerFields } from '../../../core/call/readCaller';
import type { Caller } from '../../../core/caller';
import type { Json } from '../../../core/json';
import type { NodeContext } from '../openGuard';
import { perItem } from '../perItem';
import { claimsFields, readClaims } from './claims';

function textField(
	displayName: string,
	name: string,
	description: string,
	example?: string,
): INodeProperties {
	return {
		displayName,
		name,
		type: 'string',
		default: '',
		description,
		placeholder: example && `e.g. ${example}`,
	};
}

export const grantFields: INodeProperties[] = [
	textField(
		'Clearance',
		'clearance',
		'The classes of data that the caller may handle',
		'internal, financial',
	),
	textField('Roles', 'roles', 'For rules to read', 'support, manager'),
	textField('Scopes', 'scopes', 'What the caller may do', 'orders:read, billing:*'),
];

const detailFields: INodeProperties[] = [
	...grantFields,
	textField('Agent', 'agent', 'The agent that acts for the user'),
	textField('Consent', 'consent', 'What the user has agreed to, for rules to read', 'marketing'),
	textField(
		'Delegation Chain',
		'chain',
		'Who passed the task on, in order: IDs, or objects with "id" and "scopes"',
	),
	textField('Request ID', 'request', 'The same on a redelivery, and new for a new request'),
	textField('Session ID', 'session', 'The conversation that the call belongs to'),
	textField('Trace ID', 'traceId', 'Ties the audit rows together. One is made if this is empty.'),
	textField(
		"User's Message",
		'userMessage',
		'What the user wrote. Addresses and IDs in it count as trusted.',
	),
].sort((a, b) => a.displayName.localeCompare(b.displayName));

export function callerFields(
	source: 'fields' | 'workflow',
	show: IDisplayOptions['show'] = {},
): INodeProperties[] {
	const shownFor = (...callerSource: string[]): IDisplayOptions => ({
		show: { ...show, callerSource },
	});
	const tenant = textField(
		'Tenant',
		'tenant',
		'The customer or organization whose records the caller may touch',
		'acme',
	);
	const user = textField(
		'User',
		'user',
		'Who the call is for',
		"{{ $('Webhook').item.json.jwtPayload.sub }}",
	);
	return [
		{
			displayName: 'Caller',
			name: 'callerSource',
			type: 'options',
			noDataExpression: true,
			default: source,
			description: 'Who the call is made for. Take it from your trigger, never from the model.',
			options: [
				{ name: 'A User, From Fields', value: 'fields' },
				{
					name: 'A User, From JWT Claims',
					value: 'jwt',
					description: 'Claims that the Webhook node has verified',
				},
				{ name: 'This Workflow', value: 'workflow', description: 'It serves nobody in particular' },
			],
			displayOptions: { show },
		},
		{ ...user, required: true, displayOptions: shownFor('fields') },
		{ ...tenant, required: true, displayOptions: shownFor('fields') },
		...claimsFields.map((field) => ({ ...field, displayOptions: shownFor('jwt') })),
		...[
			{ options: detailFields, displayOptions: shownFor('fields') },
			{ options: [...detailFields, tenant, user], displayOptions: shownFor('jwt', 'workflow') },
		].map((variant): INodeProperties => ({
			displayName: 'Caller Details',
			name: 'callerDetails',
			type: 'collection',
			placeholder: 'Add Detail',
			default: {},
			...variant,
		})),
	];
}

export interface BoundCaller {
	caller: Caller;
	userMessage?: Json;
}

export function callerReader(context: NodeContext): (itemIndex: number) => BoundCaller {
	const source = context.getNodeParameter('callerSource', 0);
	const names = ['user', 'tenant', 'callerDetails', ...claimsFields.map(({ name }) => name)];
	return perItem(context, names, (itemIndex) => {
		const read = (name: string): unknown => context.getNodeParameter(name, itemIndex, '');
		let base: CallerFields;
		if (source === 'jwt') base = readClaims(context, itemIndex);
		else if (source === 'fields') base = { user: read('user'), tenant: read('tenant') };
		else base = { user: `workflow:${context.getWorkflow().id}`, tenant: 'default' };
		const details = (read('callerDetails') || {}) as CallerFields & { userMessage?: Json };
		return { caller: readCaller({ ...base, ...details }), userMessage: details.userMessage };
	});
}

import type { IDisplayOptions, INodeExecutionData, INodeProperties } from 'n8n-workflow';
import { isDeepStrictEqual } from 'node:util';
import {
	DEFAULT_TENANT,
	readCaller,
	withoutSender,
	type Caller,
	type CallerFields,
	type Json,
	type Whence,
} from '../../../core';
import {
	senderFields,
	triggerRequest,
	typedMessage,
	writtenRequest,
	type Triggered,
} from '../../../n8n';
import { triggerItems, type TriggerItems } from '../../internals';
import { firstExecutionId } from '../followRetry';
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
	textField(
		'Request ID',
		'request',
		"The same on a redelivery, and new for a new request. If empty, the trigger's own ID for the message is used.",
	),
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
				{
					name: 'Whoever Started the Run',
					value: 'workflow',
					description:
						'The chat session or the sender that the trigger names, or else the workflow itself',
				},
			],
			displayOptions: { show },
		},
		{
			...user,
			placeholder: 'If empty, whoever started the run',
			displayOptions: shownFor('fields'),
		},
		{
			...tenant,
			placeholder: 'Leave empty, unless you serve several firms',
			displayOptions: shownFor('fields'),
		},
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
	written?: Json;
	whence: Pick<Whence, 'input' | 'nameless'>;
}

/** `origins` are the input items that a call may have been made for. */
export type CallerReader = (itemIndex: number, origins: INodeExecutionData[]) => BoundCaller;

export function callerReader(context: NodeContext): CallerReader {
	const source = context.getNodeParameter('callerSource', 0);
	const names = ['user', 'tenant', 'callerDetails', ...claimsFields.map(({ name }) => name)];
	// An expression that finds nothing is not an empty field: such a caller is refused.
	const typed = ['user', 'tenant'].filter((name) =>
		String(context.getNode().parameters[name] ?? '').trim(),
	);
	const mappedAt = perItem(context, names, (itemIndex) => {
		const read = (name: string): unknown => context.getNodeParameter(name, itemIndex, '');
		let base: CallerFields = { tenant: DEFAULT_TENANT };
		if (source === 'jwt') base = readClaims(context, itemIndex);
		else if (source === 'fields') for (const name of typed) base = { ...base, [name]: read(name) };
		const details = (read('callerDetails') || {}) as CallerFields & { userMessage?: Json };
		const fields = { ...base, ...details };
		return { fields, caller: readCaller(fields), userMessage: details.userMessage };
	});

	let triggered: TriggerItems | undefined;
	// The gates work once on a caller that many items share, and know it by identity.
	let last: { mapped: object; origins: object; items: Triggered[]; bound: BoundCaller } | undefined;
	return (itemIndex, origins) => {
		const mapped = mappedAt(itemIndex);
		const items =
			last?.origins === origins ? last.items : (triggered ??= triggerItems(context))(origins);
		if (last?.mapped === mapped && last.items === items) return last.bound;
		const sender = senderFields(context.getWorkflow().id ?? '', items);
		const request = triggerRequest(items, firstExecutionId(context));
		const isSender = source !== 'jwt' && !('user' in mapped.fields);
		const { user, session } = readCaller(sender);
		const filled = {
			user: isSender ? user : mapped.caller.user,
			session: mapped.caller.session || session,
			request: mapped.caller.request || request.id,
		};
		const isAsLast =
			last?.mapped === mapped &&
			isDeepStrictEqual(last.bound.caller, { ...mapped.caller, ...filled });
		const nameless = isSender && request.isOpen && user === withoutSender(user);
		const bound = {
			caller: isAsLast ? last!.bound.caller : { ...mapped.caller, ...filled },
			userMessage: mapped.userMessage ?? typedMessage(items),
			written: writtenRequest(items),
			whence: { input: request.input, nameless: nameless || undefined },
		};
		last = { mapped, origins, items, bound };
		return bound;
	};
}

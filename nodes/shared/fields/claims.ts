import type { INodeProperties } from 'n8n-workflow';
import { fieldsFromClaims, type CallerFields } from '../../../core/call/readCaller';
import type { NodeContext } from '../openGuard';

export const claimsFields: INodeProperties[] = [
	{
		displayName: 'Claims',
		name: 'claims',
		type: 'string',
		default: '',
		required: true,
		description: 'The verified payload of the token',
		placeholder: "e.g. {{ $('Webhook').item.json.jwtPayload }}",
	},
];

export function readClaims(context: NodeContext, itemIndex: number): CallerFields {
	return fieldsFromClaims(context.getNodeParameter('claims', itemIndex, ''));
}

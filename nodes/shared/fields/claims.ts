import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError, fieldsFromClaims, toList, type CallerFields } from '../../../core';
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
	{
		displayName: 'Audience',
		name: 'audience',
		type: 'string',
		default: '',
		description:
			'What your sign-in service calls this API (the "aud" of a token). A token that was made for another is refused. Put commas between several.',
		placeholder: 'e.g. https://api.example.com',
	},
	{
		displayName: 'Issuer',
		name: 'issuer',
		type: 'string',
		default: '',
		description:
			'The address of your sign-in service (the "iss" of a token). A token from another is refused. Put commas between several.',
		placeholder: 'e.g. https://login.example.com',
	},
];

/** An expression that finds nothing must not turn the check off. */
function expected(context: NodeContext, name: string, itemIndex: number): string[] {
	const names = toList(context.getNodeParameter(name, itemIndex, ''));
	const typed = context.getNodeParameter(name, itemIndex, '', { rawExpressions: true });
	if (names.length > 0 || !String(typed).includes('{{')) return names;
	throw new ConfigurationError(
		`The expression for the token's ${name} gives nothing`,
		'Have it give a name, or clear the field.',
	);
}

export function readClaims(context: NodeContext, itemIndex: number): CallerFields {
	return fieldsFromClaims(context.getNodeParameter('claims', itemIndex, ''), {
		audiences: expected(context, 'audience', itemIndex),
		issuers: expected(context, 'issuer', itemIndex),
	});
}

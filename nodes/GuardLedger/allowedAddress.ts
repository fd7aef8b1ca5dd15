import type { INodeProperties } from 'n8n-workflow';
import { listAllowedAddresses, withdrawAddress } from '../../core/operations';
import {
	accountFields,
	asItems,
	limitFields,
	shownFor,
	takeRows,
	type Operations,
} from './operation';

const withdrawing = shownFor('address', 'withdraw');

export const addressFields: INodeProperties[] = [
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
				action: 'Get many allowed addresses',
				description: 'List the addresses for which a person said not to ask again',
			},
			{
				name: 'Withdraw',
				value: 'withdraw',
				action: 'Withdraw an allowed address',
				description: 'Ask again before a call goes there',
			},
		],
		displayOptions: shownFor('address'),
	},
	...limitFields(shownFor('address', 'getAll')),
	{
		displayName: 'Address ID',
		name: 'addressId',
		type: 'string',
		required: true,
		default: '',
		description: 'As Get Many gives it',
		displayOptions: withdrawing,
	},
	...accountFields(withdrawing),
];

export const addressOperations: Operations = {
	getAll: (request) =>
		takeRows(request, listAllowedAddresses(request.guard.store), ({ at, ...allowed }) => ({
			...allowed,
			since: new Date(at).toISOString(),
		})),
	async withdraw({ guard, text }) {
		await withdrawAddress(guard, text('addressId'), { by: text('by'), reason: text('reason') });
		return asItems({ id: text('addressId'), withdrawn: true });
	},
};

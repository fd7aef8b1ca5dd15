import type { INodeProperties } from 'n8n-workflow';
import { listAll } from '../../core';
import { describeApproval, revokeApproval } from '../../core/operations';
import type { Approval } from '../../core/review';
import {
	accountFields,
	asItems,
	limitFields,
	shownFor,
	takeRows,
	unlessRefused,
	type Operations,
} from './operation';

export const approvalFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getAll',
		options: [
			{ name: 'Get Many', value: 'getAll', action: 'Get many approvals' },
			{
				name: 'Revoke',
				value: 'revoke',
				action: 'Revoke an approval',
				description: 'Withdraw a request, or an approval that is not used yet',
			},
		],
		displayOptions: shownFor('approval'),
	},
	{
		displayName: 'State',
		name: 'approvalState',
		type: 'options',
		default: 'pending',
		options: [
			{ name: 'Approved', value: 'approved', description: 'Approved, and not used yet' },
			{ name: 'Expired', value: 'expired' },
			{ name: 'No Longer Valid', value: 'void', description: 'The facts or the policy changed' },
			{ name: 'Pending', value: 'pending' },
			{ name: 'Rejected', value: 'rejected' },
			{ name: 'Revoked', value: 'revoked' },
			{ name: 'Used', value: 'used' },
		],
		displayOptions: shownFor('approval', 'getAll'),
	},
	...limitFields(shownFor('approval', 'getAll')),
	{
		displayName: 'Approval ID',
		name: 'approvalId',
		type: 'string',
		required: true,
		default: '',
		displayOptions: shownFor('approval', 'revoke'),
	},
	...accountFields(shownFor('approval', 'revoke')),
];

export const approvalOperations: Operations = {
	async getAll(request) {
		const { store } = request.guard;
		const approvals = listAll<Approval>(store, {
			kind: 'approval',
			state: request.read('approvalState'),
		});
		return await takeRows(request, approvals, (approval) => describeApproval(store, approval));
	},

	async revoke({ guard, text }) {
		return asItems(
			unlessRefused(
				await revokeApproval(guard, {
					id: text('approvalId'),
					by: text('by'),
					reason: text('reason'),
				}),
			),
		);
	},
};

import type { INodeProperties } from 'n8n-workflow';
import { listAll } from '../../core';
import {
	describeApproval,
	reassignApproval,
	reopenKey,
	revokeApproval,
	takeReminders,
	type Account,
} from '../../core/operations';
import { takeOutcomes } from '../../core/review';
import { updateLine } from '../../pages/askerText';
import { notification } from '../../pages/notification';
import { decideFromTelegram } from './decideFromTelegram';
import {
	accountFields,
	asItems,
	limitFields,
	shownFor,
	takeRows,
	unlessRefused,
	type Operations,
	type Request,
} from './operation';

export const approvalFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getAll',
		options: [
			{
				name: 'Decide From Telegram',
				value: 'decide',
				action: 'Decide from a telegram button',
				description: 'Take the press of a button from a Telegram Trigger',
			},
			{ name: 'Get Many', value: 'getAll', action: 'Get many approvals' },
			{
				name: 'Get Outcomes',
				value: 'outcomes',
				action: 'Get outcomes to tell users',
				description: "One message for each request of a messenger's user that has ended, once",
			},
			{
				name: 'Get Reminders',
				value: 'remind',
				action: 'Get reminders to send',
				description: 'One message for each approver of a request that is about to expire, once',
			},
			{
				name: 'Reassign',
				value: 'reassign',
				action: 'Reassign an approval',
				description: 'Let another person decide an open request',
			},
			{
				name: 'Reopen',
				value: 'reopen',
				action: 'Reopen a rejected or finished call',
				description: 'Let a call that was rejected, or is done, be made again',
			},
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
		displayOptions: shownFor('approval', 'revoke', 'reassign'),
	},
	{
		displayName: 'Approval ID or Key',
		name: 'reopenId',
		type: 'string',
		required: true,
		default: '',
		displayOptions: shownFor('approval', 'reopen'),
	},
	{
		displayName: 'To',
		name: 'to',
		type: 'string',
		required: true,
		default: '',
		placeholder: 'e.g. deputy@example.com',
		displayOptions: shownFor('approval', 'reassign'),
	},
	{
		displayName: 'From',
		name: 'from',
		type: 'string',
		default: '',
		description: 'The approver in whose place they decide. If empty, any of them.',
		displayOptions: shownFor('approval', 'reassign'),
	},
	{
		displayName: 'Keep the Present Approvers',
		name: 'keep',
		type: 'boolean',
		default: false,
		description: 'Whether they may still decide it too',
		displayOptions: shownFor('approval', 'reassign'),
	},
	{
		displayName: 'Expires Within (Minutes)',
		name: 'withinMinutes',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: 240,
		description:
			'A request that lasts less than four times as long is reminded of in its last quarter',
		displayOptions: shownFor('approval', 'remind'),
	},
	{
		displayName: 'Users Who Wrote In',
		name: 'messenger',
		type: 'options',
		default: 'telegram',
		options: [
			{ name: 'Slack', value: 'slack' },
			{ name: 'Telegram', value: 'telegram' },
			{ name: 'WhatsApp', value: 'whatsapp' },
		],
		displayOptions: shownFor('approval', 'outcomes'),
	},
	...accountFields(shownFor('approval', 'revoke', 'reassign', 'reopen')),
];

const accountOf = ({ text }: Request): Account => ({ by: text('by'), reason: text('reason') });

export const approvalOperations: Operations = {
	async getAll(request) {
		const { store } = request.guard;
		const approvals = listAll(store, {
			kind: 'approval',
			state: request.read('approvalState'),
		});
		return await takeRows(request, approvals, (approval) => describeApproval(store, approval));
	},

	async revoke(request) {
		const id = request.text('approvalId');
		return asItems(
			unlessRefused(await revokeApproval(request.guard, { id, ...accountOf(request) })),
		);
	},

	async reassign(request) {
		const { guard, text, read } = request;
		const given = {
			id: text('approvalId'),
			to: text('to'),
			from: text('from'),
			keep: read('keep', false),
		};
		return asItems(
			unlessRefused(await reassignApproval(guard, { ...given, ...accountOf(request) })),
		);
	},

	async reopen(request) {
		return asItems(
			unlessRefused(
				await reopenKey(request.guard, { id: request.text('reopenId'), ...accountOf(request) }),
			),
		);
	},

	async remind({ guard, read }) {
		const due = await takeReminders(guard, Number(read('withinMinutes', 240)) * 60_000);
		return asItems(
			...due.map((about) => ({
				...notification(about, guard.timeZone),
				approvalId: about.requests[0].id,
			})),
		);
	},

	async outcomes({ guard, text }) {
		const outcomes = await takeOutcomes(guard, text('messenger'));
		return asItems(
			...outcomes.map(({ chat, request }) => ({
				chatId: chat.id,
				text: updateLine(request, chat.wording),
				approvalId: request.id,
			})),
		);
	},

	decide: decideFromTelegram,
};

import type { INodeProperties } from 'n8n-workflow';
import { carryOn, rotateSecret } from '../../core/operations';
import { accountFields, asItems, shownFor, type Operations } from './operation';

export const storeCareFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getStatus',
		options: [
			{
				name: 'Carry On',
				value: 'carryOn',
				action: 'Carry on with a lost or restored store',
				description: 'Let calls run again, though the store has forgotten some',
			},
			{
				name: 'Change Secret',
				value: 'changeSecret',
				action: 'Change the secret of the store',
				description: 'Keys, open approvals and the log stay good',
			},
			{
				name: 'Get Status',
				value: 'getStatus',
				action: 'Get the status of the store',
				description: 'See whether it was lost or is an older copy',
			},
		],
		displayOptions: shownFor('store'),
	},
	{
		displayName:
			'A call that the store has forgotten runs again if it is sent again. First check in your services what was done after the last row of the audit log.',
		name: 'carryOnNotice',
		type: 'notice',
		default: '',
		displayOptions: shownFor('store', 'carryOn'),
	},
	...accountFields(shownFor('store', 'carryOn', 'changeSecret')),
];

const NEXT_STEP = {
	embedded: 'Back up the folder tool-guard again: its file "secret" is new.',
	postgres: 'In the Tool Guard credential, put the new secret in Secret, and empty New Secret.',
};

export const storeCareOperations: Operations = {
	async getStatus({ guard: { store } }) {
		const problem = await store.doubt();
		const [last] = await store.queryAudit({ newestFirst: true, limit: 1 });
		return asItems({ ok: problem === undefined, problem, lastRowAt: last?.timestamp ?? null });
	},

	async carryOn({ guard, text }) {
		const problem = await carryOn(guard, { by: text('by'), reason: text('reason') });
		return asItems({ wasStopped: problem !== undefined, problem });
	},

	async changeSecret({ guard, text }) {
		const until = await rotateSecret(guard, { by: text('by'), reason: text('reason') });
		const oldSealsUntil = new Date(until).toISOString();
		return asItems({ changed: true, oldSealsUntil, nextStep: NEXT_STEP[guard.store.kind] });
	},
};

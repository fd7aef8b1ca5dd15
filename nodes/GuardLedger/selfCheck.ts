import type { INodeProperties } from 'n8n-workflow';
import { changedParts } from '../internals';
import { asItems, shownFor, type Operations } from './operation';

export const selfCheckFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'checkHost',
		options: [
			{
				name: 'Check Compatibility',
				value: 'checkHost',
				action: 'Check the parts that the guard uses',
				description: 'List the parts of n8n that have changed, and what is lost without each',
			},
			{
				name: 'Pretend Model',
				value: 'pretendModel',
				action: 'Pretend to be a model',
				description: "Stand in for an agent's chat model, and make the calls that you list",
			},
		],
		displayOptions: shownFor('selfCheck'),
	},
	{
		displayName: 'Calls',
		name: 'pretendCalls',
		type: 'json',
		default: '[\n  { "tool": "Send_Mail", "arguments": { "to": "ann@example.com" } }\n]',
		description: 'It makes these one after another, whatever it is asked',
		displayOptions: shownFor('selfCheck', 'pretendModel'),
	},
	{
		displayName: 'Reply',
		name: 'pretendReply',
		type: 'string',
		default: 'Done!',
		description: 'What it says after the last call',
		displayOptions: shownFor('selfCheck', 'pretendModel'),
	},
];

export const selfCheckOperations: Operations = {
	async checkHost({ context }) {
		const changed = await changedParts(context);
		return asItems({ ok: changed.length === 0, changed });
	},
};

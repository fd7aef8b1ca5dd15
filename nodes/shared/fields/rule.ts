import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { COMPARISONS } from '../../../core/registry';

const compared = { show: { when: ['comparison'] } };
const taking = (what?: string): IDisplayOptions => ({
	show: {
		...compared.show,
		comparison: Object.entries(COMPARISONS).flatMap(([key, { takes }]) =>
			takes === what ? key : [],
		),
	},
});
const FIELD_HELP =
	'An argument, or a fact or caller field such as facts.order.status or caller.user';

export const ruleFields: INodeProperties[] = [
	{
		displayName: 'Condition',
		name: 'when',
		type: 'options',
		noDataExpression: true,
		default: 'comparison',
		options: [
			{ name: 'Compare a Field', value: 'comparison' },
			{ name: 'Write an Expression', value: 'expression' },
		],
	},
	{
		displayName: 'If Field',
		name: 'field',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. amount',
		description: FIELD_HELP,
		displayOptions: compared,
	},
	{
		displayName: 'Comparison',
		name: 'comparison',
		type: 'options',
		noDataExpression: true,
		default: 'greater',
		options: Object.entries(COMPARISONS).map(([value, { name, description }]) => ({
			name,
			value,
			description,
		})),
		displayOptions: compared,
	},
	{
		displayName: 'Value',
		name: 'value',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. 500',
		description:
			'A number, a date such as 2030-01-31, today or now, text, a list with commas, or another field such as facts.order.total. Letter case counts only in quotes.',
		displayOptions: taking(),
	},
	{
		displayName: 'Allowed Domains',
		name: 'domains',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. example.com, example.org',
		description: 'What follows the @, with commas between them. List each subdomain too.',
		displayOptions: taking('domains'),
	},
	{
		displayName: 'If',
		name: 'expression',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. domain(args.to) != "example.com"',
		description: 'A CEL expression over args, caller, facts, tool, session and now',
		displayOptions: { show: { when: ['expression'] } },
	},
	{
		displayName: 'Then',
		name: 'action',
		type: 'options',
		noDataExpression: true,
		default: 'deny',
		/* eslint-disable n8n-nodes-base/node-param-operation-option-without-action -- a rule's action is no operation of the node */
		options: [
			{
				name: 'Ask a Person',
				value: 'ask',
				description: 'The call runs only if a person approves',
			},
			{ name: 'Deny', value: 'deny', description: 'The model is told to stop' },
			{
				name: 'Deny, but Allow Another Try',
				value: 'revise',
				description: 'The model is told that other values may do',
			},
		],
		/* eslint-enable n8n-nodes-base/node-param-operation-option-without-action */
	},
	{
		displayName: 'Message',
		name: 'message',
		type: 'string',
		noDataExpression: true,
		default: '',
		description: 'What the model or the approver is told',
	},
];

import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { COMPARISONS } from '../../../core/registry';

const FIELD_HELP = 'An argument, or a field of a lookup such as facts.order.status';

/** The fields of one comparison. `show` says when there is one. */
function comparisonFields(label: string, show: IDisplayOptions['show'] = {}): INodeProperties[] {
	const typed = (
		takes: string | undefined,
		field: Pick<INodeProperties, 'displayName' | 'placeholder' | 'description'>,
	): INodeProperties => {
		const comparison = Object.entries(COMPARISONS).flatMap(([key, one]) =>
			one.takes === takes ? key : [],
		);
		return {
			...field,
			name: takes ?? 'value',
			type: 'string',
			noDataExpression: true,
			default: '',
			displayOptions: { show: { ...show, comparison } },
		};
	};
	return [
		{
			displayName: label,
			name: 'field',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. amount',
			description: FIELD_HELP,
			displayOptions: { show },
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
			displayOptions: { show },
		},
		typed(undefined, {
			displayName: 'Value',
			placeholder: 'e.g. 500',
			description:
				'A number, a date such as 2030-01-31, today or now, text, a list with commas, or another field such as facts.order.total. Letter case counts only in quotes.',
		}),
		typed('domains', {
			displayName: 'Allowed Domains',
			placeholder: 'e.g. example.com, example.org',
			description: 'What follows the @, with commas between them. List each subdomain too.',
		}),
		typed('hours', {
			displayName: 'Hours',
			placeholder: 'e.g. Mon-Fri 9:00-17:00, Sat 9:00-12:00',
			description:
				"Days, hours or both, in the workflow's time zone. To test when the call is made, write now as the field.",
		}),
		typed('pattern', {
			displayName: 'Pattern',
			placeholder: 'e.g. INV-####',
			description:
				'Write # for a digit, ? for any one character and * for any text. Put a regular expression between slashes.',
		}),
	];
}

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
	...comparisonFields('If Field', { when: ['comparison'] }),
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
		displayName: 'And',
		name: 'and',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Condition',
		default: {},
		options: [{ displayName: 'Condition', name: 'condition', values: comparisonFields('Field') }],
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

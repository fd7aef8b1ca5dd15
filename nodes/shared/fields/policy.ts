import type { INodeProperties } from 'n8n-workflow';
import { policyAdditions, type LimitForm, type RuleForm } from '../../../core/forms/policyForm';
import type { PolicyAdditions } from '../../../core/registry/types';
import type { NodeContext } from '../openGuard';

const compared = { show: { when: ['comparison'] } };
const FIELD_HELP =
	'An argument, or a fact or caller field such as facts.order.status or caller.user';

const ruleFields: INodeProperties[] = [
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
		options: [
			{ name: 'Contains', value: 'contains' },
			{ name: 'Is', value: 'equals' },
			{ name: 'Is at Least', value: 'atLeast' },
			{ name: 'Is at Most', value: 'atMost' },
			{ name: 'Is Greater Than', value: 'greater' },
			{ name: 'Is Less Than', value: 'less' },
			{ name: 'Is Not', value: 'notEquals' },
			{ name: 'Is Not One Of', value: 'notOneOf' },
			{ name: 'Is One Of', value: 'oneOf' },
		],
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
			'A number, text, a list with commas, or another field such as facts.order.total. Put digits in quotes to mean text.',
		displayOptions: compared,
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
		options: [
			{ name: 'Deny', value: 'deny' },
			{ name: 'Ask a Person', value: 'ask' },
		],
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

const limitFields: INodeProperties[] = [
	{
		displayName: 'Limit',
		name: 'measure',
		type: 'options',
		noDataExpression: true,
		default: 'count',
		options: [
			{ name: 'Number of Calls', value: 'count' },
			{ name: 'Sum of a Field', value: 'sum' },
		],
	},
	{
		displayName: 'Field',
		name: 'field',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. amount',
		displayOptions: { show: { measure: ['sum'] } },
	},
	{
		displayName: 'To at Most',
		name: 'max',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. 25',
		description: 'A number, or a field such as facts.order.total',
	},
	{
		displayName: 'For Each',
		name: 'per',
		type: 'options',
		noDataExpression: true,
		default: 'user',
		options: [
			{ name: 'Session', value: 'session' },
			{ name: 'Tenant', value: 'tenant' },
			{ name: 'User', value: 'user' },
			{ name: 'Value of a Field', value: 'field' },
		],
	},
	{
		displayName: 'Of Field',
		name: 'perField',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. orderId',
		displayOptions: { show: { per: ['field'] } },
	},
	{
		displayName: 'Within',
		name: 'window',
		type: 'options',
		noDataExpression: true,
		default: '1h',
		// eslint-disable-next-line n8n-nodes-base/node-param-options-type-unsorted-items -- shortest first
		options: [
			{ name: 'Any Minute', value: '1m' },
			{ name: 'Any Hour', value: '1h' },
			{ name: 'Any 24 Hours', value: '24h' },
			{ name: 'Any 30 Days', value: '30d' },
			{ name: 'All Time', value: 'forever' },
		],
	},
];

export const policyFields: INodeProperties[] = [
	{
		displayName: 'Rules',
		name: 'rules',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Rule',
		default: {},
		description: 'On top of those in the registry. A rule that cannot be evaluated denies.',
		options: [{ displayName: 'Rule', name: 'rule', values: ruleFields }],
	},
	{
		displayName: 'Limits',
		name: 'limits',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Limit',
		default: {},
		description: 'Checked here, and spent when the call runs',
		options: [{ displayName: 'Limit', name: 'limit', values: limitFields }],
	},
	{
		displayName: 'Required Scopes',
		name: 'requiredScopes',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. billing:refund:write',
		description: 'The caller must have all of them',
	},
	{
		displayName: 'Tenant Fields',
		name: 'tenantFields',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. facts.order.tenant',
		description: "Each must equal the caller's tenant",
	},
	{
		displayName: 'Only for Tools',
		name: 'forTools',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. issue_refund',
		description: 'The tools that this form applies to. If empty, it applies to all.',
	},
];

export function readPolicyForm(context: NodeContext): PolicyAdditions | undefined {
	const read = (name: string): unknown =>
		context.getNodeParameter(name, 0, [], { rawExpressions: true });
	return policyAdditions({
		tools: read('forTools'),
		scopes: read('requiredScopes'),
		tenant: read('tenantFields'),
		rules: read('rules.rule') as RuleForm[],
		limits: read('limits.limit') as LimitForm[],
	});
}

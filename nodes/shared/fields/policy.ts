import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import {
	COMPARISONS,
	policyAdditions,
	type LimitForm,
	type PolicyAdditions,
	type RuleForm,
} from '../../../core/registry';
import type { NodeContext } from '../openGuard';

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

const ownToolsField: INodeProperties = {
	// eslint-disable-next-line n8n-nodes-base/node-param-display-name-wrong-for-dynamic-multi-options -- tools have no IDs
	displayName: 'For Tools',
	name: 'tools',
	type: 'multiOptions',
	typeOptions: { loadOptionsMethod: 'getToolNames' },
	allowArbitraryValues: true,
	default: [],
	description:
		'If empty, every tool that has the arguments which this reads. Choose from the list, or specify IDs using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
};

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
			{
				name: 'Session',
				value: 'session',
				description: "Needs a Session ID among the caller's details",
			},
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
			{ name: 'A Calendar Day', value: 'day' },
			{ name: 'A Calendar Month', value: 'month' },
			{ name: 'All Time', value: 'forever' },
		],
	},
	{
		displayName: 'Time Zone',
		name: 'timeZone',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. Europe/Paris',
		description: "Where the day or month is counted. If empty, the workflow's time zone.",
		displayOptions: { show: { window: ['day', 'month'] } },
	},
	{
		displayName: 'Above That',
		name: 'whenExceeded',
		type: 'options',
		noDataExpression: true,
		default: 'deny',
		options: [
			{ name: 'Ask a Person', value: 'ask' },
			{ name: 'Deny', value: 'deny' },
		],
	},
];

/** n8n tells a drop-down nothing of the nodes that are attached, so their names are typed. */
function typedInstead(field: INodeProperties, description: string): INodeProperties {
	const { displayName, name } = field;
	const placeholder = 'e.g. Issue Refund';
	return {
		displayName,
		name,
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder,
		description,
	};
}

/** Puts a list of the tools' arguments before the typed field, which then serves for the rest. */
function withArgumentList(fields: INodeProperties[]): INodeProperties[] {
	return fields.flatMap((field): INodeProperties[] => {
		if (field.name !== 'field') return [field];
		const { displayOptions } = field;
		const list: INodeProperties = {
			// eslint-disable-next-line n8n-nodes-base/node-param-display-name-wrong-for-dynamic-options -- arguments have no IDs
			displayName: 'Argument',
			name: 'argument',
			// eslint-disable-next-line n8n-nodes-base/node-param-description-missing-from-dynamic-options -- it takes no expression
			type: 'options',
			typeOptions: { loadOptionsMethod: 'getArgumentNames' },
			noDataExpression: true,
			allowArbitraryValues: true,
			default: '',
			displayOptions,
		};
		return [
			list,
			{ ...field, displayOptions: { show: { ...displayOptions?.show, argument: [''] } } },
		];
	});
}

const policyFieldsWith = (
	tools: INodeProperties,
	withLists = (fields: INodeProperties[]): INodeProperties[] => fields,
): INodeProperties[] => [
	{
		displayName: 'Only for Tools',
		name: 'forTools',
		type: 'multiOptions',
		typeOptions: { loadOptionsMethod: 'getToolNames' },
		allowArbitraryValues: true,
		default: [],
		description:
			'The tools that this form applies to; all of them if empty. Choose from the list, or specify IDs using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
	},
	{
		displayName: 'Rules',
		name: 'rules',
		type: 'fixedCollection',
		typeOptions: {
			multipleValues: true,
			fixedCollection: { itemTitle: '={{ $collection.item.value.message }}' },
		},
		placeholder: 'Add Rule',
		default: {},
		description: 'On top of those in the registry. A rule that cannot be evaluated denies.',
		options: [{ displayName: 'Rule', name: 'rule', values: [...withLists(ruleFields), tools] }],
	},
	{
		displayName: 'Limits',
		name: 'limits',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Limit',
		default: {},
		description:
			'Checked here, and spent when the call runs. They count the calls of this workflow.',
		options: [{ displayName: 'Limit', name: 'limit', values: [...withLists(limitFields), tools] }],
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
		displayName: "Must Equal Caller's Tenant",
		name: 'tenantMatches',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. facts.order.tenant',
		description: 'Fields that say whose record it is, with commas between them',
	},
];

export const policyFields = policyFieldsWith(ownToolsField, withArgumentList);

export const attachedPolicyFields = policyFieldsWith(
	typedInstead(
		ownToolsField,
		'Names of attached nodes. If empty, every tool that has the arguments which this reads.',
	),
).map((field) =>
	field.name === 'forTools'
		? typedInstead(
				field,
				'Names of the attached nodes that this form applies to. If empty, it applies to all.',
			)
		: field,
);

export function readPolicyForm(
	context: NodeContext,
	toolsNamed?: (typed: string) => string[],
): PolicyAdditions | undefined {
	const read = (name: string): unknown =>
		context.getNodeParameter(name, 0, [], { rawExpressions: true });
	const withTools = <Form extends { tools?: unknown }>(name: string): Form[] =>
		(read(name) as Array<Form & { argument?: string }>).map((form) => ({
			...form,
			...(form.argument && { field: form.argument }),
			tools: typeof form.tools === 'string' ? form.tools.replace(/^=/, '') : form.tools,
		}));
	const [rules, limits] = [withTools<RuleForm>('rules.rule'), withTools<LimitForm>('limits.limit')];
	const ownTools = [...rules, ...limits].map(({ tools }) => String(tools));
	if (/^=.*\$/s.test(String(read('forTools'))) || ownTools.some((tools) => tools.includes('{{'))) {
		throw new ConfigurationError(
			'The tools that this form applies to depend on data',
			'Pick them from the list, or write their names. An item must not choose which rules it meets.',
		);
	}
	return policyAdditions({
		workflowId: context.getWorkflow().id ?? '',
		timeZone: context.getTimezone(),
		tools: context.getNodeParameter('forTools', 0, []),
		scopes: read('requiredScopes'),
		tenant: read('tenantMatches'),
		rules,
		limits,
		toolsNamed,
	});
}

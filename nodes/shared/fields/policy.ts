import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import { type LimitForm, type PolicyForm, type RuleForm } from '../../../core/registry';
import type { NodeContext } from '../openGuard';
import { limitFields } from './limit';
import { ruleFields } from './rule';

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
		description: 'When to refuse a call, or to ask a person',
		options: [{ displayName: 'Rule', name: 'rule', values: [...withLists(ruleFields), tools] }],
	},
	{
		displayName: 'Limits',
		name: 'limits',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Limit',
		default: {},
		description: 'How much may run within some time. They count the calls of this workflow.',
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

/** Those that few workflows need. */
export const RARE_POLICY_FIELDS = ['forTools', 'requiredScopes', 'tenantMatches'];

export function readPolicyForm(context: NodeContext): PolicyForm {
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
	return {
		workflowId: context.getWorkflow().id ?? '',
		timeZone: context.getTimezone(),
		tools: context.getNodeParameter('forTools', 0, []),
		scopes: read('requiredScopes'),
		tenant: read('tenantMatches'),
		rules,
		limits,
	};
}

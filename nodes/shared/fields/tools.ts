import type { INodeProperties } from 'n8n-workflow';
import { answerFields, keepField } from './answers';

const titledByName = {
	multipleValues: true,
	fixedCollection: { itemTitle: '={{ $collection.item.value.name }}' },
};
const numeric = { show: { type: ['number', 'integer', 'money'] } };

const argumentFields: INodeProperties[] = [
	{
		displayName: 'Name',
		name: 'name',
		type: 'string',
		default: '',
		placeholder: 'e.g. amount',
		noDataExpression: true,
	},
	{
		displayName: 'Type',
		name: 'type',
		type: 'options',
		noDataExpression: true,
		default: 'text',
		options: [
			{
				name: 'Amount of Money',
				value: 'money',
				description: 'Above zero, with at most two decimals',
			},
			{ name: 'Choice', value: 'choice' },
			{ name: 'Date', value: 'date' },
			{ name: 'Email Address', value: 'email' },
			{ name: 'List of Text', value: 'textList', description: 'At most 100 entries' },
			{ name: 'Number', value: 'number' },
			{ name: 'Text', value: 'text', description: 'Not blank, and at most 10,000 characters' },
			{ name: 'True or False', value: 'boolean' },
			{ name: 'URL', value: 'url', description: 'Starts with http:// or https://' },
			{ name: 'Whole Number', value: 'integer' },
		],
	},
	{
		displayName: 'Choices',
		name: 'choices',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. damaged, late, duplicate',
		displayOptions: { show: { type: ['choice'] } },
	},
	{
		displayName: 'Minimum',
		name: 'minimum',
		type: 'string',
		noDataExpression: true,
		default: '',
		displayOptions: numeric,
	},
	{
		displayName: 'Maximum',
		name: 'maximum',
		type: 'string',
		noDataExpression: true,
		default: '',
		displayOptions: numeric,
	},
	{
		displayName: 'Description',
		name: 'description',
		type: 'string',
		noDataExpression: true,
		default: '',
		description: 'What the model is told about it',
	},
	{
		displayName: 'Required',
		name: 'required',
		type: 'boolean',
		noDataExpression: true,
		default: true,
	},
];

const toolFields: INodeProperties[] = [
	{
		displayName: 'Name',
		name: 'name',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. issue_refund',
		description: 'Exactly as the model calls it',
	},
	{
		displayName: 'Description',
		name: 'description',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. Refund part or all of an order',
		description: 'Shown to the model, and to whoever approves a call',
	},
	{
		displayName: 'Kind of Tool',
		name: 'class',
		type: 'options',
		noDataExpression: true,
		default: 5,
		options: [
			{ name: 'Calculates', value: 2, description: 'Reads and changes nothing' },
			{ name: 'Changes Our Own Records', value: 4, description: 'Runs once for each call' },
			{
				name: 'Has Real Consequences',
				value: 5,
				description: 'Pays, sends or deletes. Runs once for each call.',
			},
			{ name: 'Reads From Outside', value: 3, description: 'Its results are not trusted' },
			{ name: 'Reads Our Own Records', value: 1 },
		],
	},
	{
		displayName: 'Ask a Person',
		name: 'ask',
		type: 'options',
		noDataExpression: true,
		default: 'always',
		options: [
			{ name: 'Every Time', value: 'always' },
			{
				name: 'Only When a Rule Says So',
				value: 'rules',
				description: 'Add such rules under Rules, here or on Policy Check',
			},
		],
		displayOptions: { show: { class: [5] } },
	},
	{
		displayName: 'Same Call If These Match',
		name: 'onceKey',
		type: 'string',
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. orderId, caller.request',
		description:
			'The arguments, or facts such as facts.vendor.number, that make a second delivery the same call. Name them wherever money moves. If empty, all of them must match.',
		displayOptions: { show: { class: [4, 5] } },
	},
	{
		displayName: 'Same Call From',
		name: 'keyFor',
		type: 'options',
		noDataExpression: true,
		default: 'anyone',
		options: [
			{
				name: 'Anyone',
				value: 'anyone',
				description: 'It runs once in all, as a refund must. Only the first user gets its result.',
			},
			{
				name: 'The Same User',
				value: 'user',
				description: 'It runs once for each user, as a sign-up does',
			},
		],
		displayOptions: { show: { class: [4, 5] }, hide: { onceKey: [''] } },
	},
	{ ...keepField, displayOptions: { show: { class: [4, 5] }, hide: { onceKey: [''] } } },
	...answerFields.map((field) => ({ ...field, displayOptions: { show: { class: [4, 5] } } })),
	{
		displayName: 'Renamed From',
		name: 'formerName',
		type: 'string',
		noDataExpression: true,
		default: '',
		description:
			'Only if you rename the tool: the name that it first had. What it has run and spent then carries over.',
		displayOptions: { show: { class: [4, 5] } },
	},
	{
		displayName: 'Define Arguments With',
		name: 'argumentsSource',
		type: 'options',
		noDataExpression: true,
		default: 'fields',
		options: [
			{ name: 'Fields', value: 'fields' },
			{ name: 'JSON Schema', value: 'schema' },
		],
	},
	{
		displayName: 'Arguments',
		name: 'arguments',
		type: 'fixedCollection',
		typeOptions: titledByName,
		placeholder: 'Add Argument',
		default: {},
		options: [{ displayName: 'Argument', name: 'argument', values: argumentFields }],
		displayOptions: { show: { argumentsSource: ['fields'] } },
	},
	{
		displayName: 'Schema',
		name: 'schema',
		type: 'json',
		noDataExpression: true,
		default: '{\n  "type": "object",\n  "properties": {}\n}',
		displayOptions: { show: { argumentsSource: ['schema'] } },
	},
	{
		displayName: 'Empty Means Not Given',
		name: 'emptyIsAbsent',
		type: 'boolean',
		noDataExpression: true,
		default: true,
		description:
			'Whether to leave out an optional argument that the model sends as null or as empty text',
	},
];

export const toolsField: INodeProperties = {
	displayName: 'Tools',
	name: 'tools',
	type: 'fixedCollection',
	typeOptions: titledByName,
	placeholder: 'Add Tool',
	default: {},
	description: 'A call to any other tool is refused',
	options: [{ displayName: 'Tool', name: 'tool', values: toolFields }],
};

import type { INodeProperties } from 'n8n-workflow';
import { callerFields } from '../shared/fields/caller';
import { entryOptions } from '../shared/fields/entry';
import { inputFieldOption, inputFields } from '../shared/fields/input';
import { moreField, onRequest, withMore } from '../shared/fields/more';
import { REGISTRY_SOURCES, registryFields } from '../shared/fields/registry';
import { entryStoreFields } from '../shared/fields/store';

const validating = { operation: ['validate'] };
const [sourceField, ...definitionFields] = registryFields();

export const properties: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'validate',
		options: [
			{
				name: 'Validate',
				value: 'validate',
				action: 'Validate a tool call',
				description: 'Check what the model proposes',
			},
			{
				name: 'Describe Tools',
				value: 'describeTools',
				action: 'Describe tools for a model',
				description: 'Give the schemas that are enforced, in the form that a model takes',
			},
		],
	},
	...onRequest({ ...sourceField, displayOptions: { show: validating } }),
	{
		...sourceField,
		default: 'next',
		options: [
			{
				name: 'The Next Gate',
				value: 'next',
				description:
					'The model sees the very schemas that the later Validate Tool Call or Run Tool Call enforces',
			},
			...REGISTRY_SOURCES,
		],
		displayOptions: { show: { operation: ['describeTools'] } },
	},
	...definitionFields,
	...withMore(callerFields('fields', validating), [
		'callerSource',
		'user',
		'tenant',
		'callerDetails',
	]),
	{
		displayName: 'Format',
		name: 'format',
		type: 'options',
		default: 'structuredOutputParser',
		options: [
			{ name: 'Amazon Bedrock', value: 'bedrock' },
			{ name: 'Anthropic', value: 'anthropic' },
			{ name: 'Gemini', value: 'gemini' },
			{ name: 'MCP', value: 'mcp' },
			{ name: 'Ollama', value: 'ollama' },
			{ name: 'OpenAI Chat', value: 'openaiChat' },
			{ name: 'OpenAI Responses', value: 'openaiResponses' },
			{ name: 'Structured Output Parser', value: 'structuredOutputParser' },
		],
		displayOptions: { show: { operation: ['describeTools'] } },
	},
	{ ...moreField, displayOptions: { show: validating } },
	...withMore(inputFields(validating), ['inputHolds']),
	...entryStoreFields,
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		displayOptions: { hide: { registrySource: ['next'] } },
		options: [
			...entryOptions,
			{ ...inputFieldOption, displayOptions: { show: { '/operation': ['validate'] } } },
		],
	},
];

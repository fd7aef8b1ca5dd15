import type {
	IDisplayOptions,
	ILoadOptionsFunctions,
	INodeParameters,
	INodeProperties,
	INodePropertyOptions,
} from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import {
	compileRegistry,
	inFormWords,
	loadUsableTools,
	refuseLikelyMistakes,
	toolsDocument,
	type Registry,
	type ToolForm,
} from '../../../core/registry';
import { hostFileHelpers } from '../../internals';
import { credentialRegistry, pickedCredential } from '../credential';
import type { NodeContext, NodeGuard } from '../openGuard';
import { withNodeErrors } from '../withNodeErrors';
import { keptWhileUnused } from './more';
import { toolsField } from './tools';

export const REGISTRY_SOURCES: INodePropertyOptions[] = [
	{ name: 'Fields', value: 'fields', description: 'Describe each tool in a form' },
	{
		name: 'YAML or JSON',
		value: 'text',
		description: 'Write a registry, or paste a list of tool definitions',
	},
	{
		name: 'Credential',
		value: 'credential',
		description: 'Share one registry between workflows',
	},
];

const registryField: INodeProperties = {
	displayName: 'Registry',
	name: 'registry',
	type: 'string',
	typeOptions: { rows: 14 },
	noDataExpression: true,
	required: true,
	default: '',
	placeholder: 'version: 1\ntools:\n  issue_refund:\n    input: …',
	description: 'Every tool that the model may call, with its schema and rules',
};

export const otherThan = (source: string): string[] =>
	['attached', 'next', 'fields', 'text', 'credential'].filter((other) => other !== source);

/** `show` says when the node needs a registry at all. */
export function registryFields(show: IDisplayOptions['show'] = {}): INodeProperties[] {
	return [
		{
			displayName: 'Define Tools With',
			name: 'registrySource',
			type: 'options',
			noDataExpression: true,
			default: 'fields',
			options: REGISTRY_SOURCES,
			displayOptions: { show },
		},
		{ ...toolsField, displayOptions: { show: { ...show, registrySource: ['fields'] } } },
		keptWhileUnused(toolsField, otherThan('fields')),
		{ ...registryField, displayOptions: { show: { ...show, registrySource: ['text'] } } },
		keptWhileUnused(registryField, otherThan('text')),
	];
}

function registryOnNode({ registrySource, registry, tools }: INodeParameters): Registry {
	if (registrySource === 'text') return loadUsableTools(String(registry ?? ''));
	const forms = (tools as { tool?: ToolForm[] } | undefined)?.tool ?? [];
	try {
		return refuseLikelyMistakes(compileRegistry(toolsDocument(forms)));
	} catch (error) {
		if (error instanceof ConfigurationError) error.message = inFormWords(error.message);
		throw error;
	}
}

function noCredential(): ConfigurationError {
	return new ConfigurationError(
		'No credential is picked',
		'Pick the Tool Guard credential that holds the registry.',
	);
}

/** The parameters are never evaluated: the item, which may be the model's, must not write the rules. */
export async function readRegistry(
	context: NodeContext,
	guard: NodeGuard,
	parameters: INodeParameters = context.getNode().parameters,
): Promise<{ registry: Registry; credentialId?: string }> {
	if (parameters.registrySource !== 'credential') return { registry: registryOnNode(parameters) };
	if (!guard.credential) throw noCredential();
	const credentialId = guard.credential.id;
	return { registry: await guard.liveRegistry(credentialId), credentialId };
}

/** The registry that `parameters` define, for a drop-down. */
export async function registryToList(
	context: ILoadOptionsFunctions,
	parameters: INodeParameters,
): Promise<Registry> {
	return await withNodeErrors(context, async () => {
		if (parameters.registrySource !== 'credential') return registryOnNode(parameters);
		const credential = await pickedCredential(context);
		if (!credential) throw noCredential();
		return await credentialRegistry(credential.data, hostFileHelpers()!);
	});
}

export function asOptions(names: Iterable<string>): INodePropertyOptions[] {
	return [...new Set(names)].map((name) => ({ name, value: name }));
}

export async function getToolNames(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return asOptions((await registryToList(this, this.getNode().parameters)).tools.keys());
}

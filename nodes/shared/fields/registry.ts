import type {
	IDisplayOptions,
	ILoadOptionsFunctions,
	INodeProperties,
	INodePropertyOptions,
} from 'n8n-workflow';
import { ConfigurationError } from '../../../core/errors';
import { toolsDocument, type ToolForm } from '../../../core/forms/toolsForm';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import type { Registry } from '../../../core/registry/types';
import { CREDENTIAL, credentialRegistry, pickedCredential } from '../credential';
import { hostFileHelpers } from '../internals/fileHelpers';
import type { NodeContext, NodeGuard } from '../openGuard';
import { toolsField } from './tools';

export const REGISTRY_SOURCES: INodePropertyOptions[] = [
	{ name: 'Fields', value: 'fields', description: 'Describe each tool in a form' },
	{
		name: 'YAML or JSON',
		value: 'text',
		description: 'Write a registry, or paste a list of tool definitions',
	},
	{ name: 'Credential', value: 'credential', description: 'Share one registry between workflows' },
];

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
		{
			displayName: 'Registry',
			name: 'registry',
			type: 'string',
			typeOptions: { rows: 14 },
			noDataExpression: true,
			required: true,
			default: '',
			placeholder: 'version: 1\ntools:\n  issue_refund:\n    input: …',
			description: 'Every tool that the model may call, with its schema and rules',
			displayOptions: { show: { ...show, registrySource: ['text'] } },
		},
	];
}

function registryOnNode(source: unknown, read: (name: string) => unknown): Registry {
	if (source === 'text') return loadRegistry(String(read('registry') ?? ''));
	return compileRegistry(
		toolsDocument((read('tools') as { tool?: ToolForm[] } | undefined)?.tool ?? []),
	);
}

export async function readRegistry(
	context: NodeContext,
	guard: NodeGuard,
): Promise<{ registry: Registry; credentialId?: string }> {
	// Never evaluated: an expression could let the item, which may be the model's, write the rules.
	const read = (name: string): unknown =>
		context.getNodeParameter(name, 0, '', { rawExpressions: true });
	const source = read('registrySource');
	if (source !== 'credential') return { registry: registryOnNode(source, read) };
	if (!guard.credential) {
		throw new ConfigurationError(
			'No credential is picked',
			'Pick the Tool Guard credential that holds the registry.',
		);
	}
	const credentialId = guard.credential.id;
	return { registry: await guard.liveRegistry(credentialId), credentialId };
}

export async function getToolNames(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const source = this.getCurrentNodeParameter('registrySource');
	const credential = source === 'credential' ? await pickedCredential(this) : undefined;
	const { tools } = credential
		? await credentialRegistry(credential.data, hostFileHelpers()!)
		: registryOnNode(source, (name) => this.getCurrentNodeParameter(name));
	return [...tools.values()].map(({ name }) => ({ name, value: name }));
}

/** Optional on every gate: it is needed only for PostgreSQL, or for a registry that it holds. */
export const OPTIONAL_CREDENTIAL = [
	{ name: CREDENTIAL, required: false, testedBy: 'testToolGuard' },
];

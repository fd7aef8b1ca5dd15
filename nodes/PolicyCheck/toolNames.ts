import {
	NodeOperationError,
	type ILoadOptionsFunctions,
	type INodeParameters,
	type INodeProperties,
	type INodePropertyOptions,
} from 'n8n-workflow';
import { isObject } from '../../core';
import { argumentNames } from '../../n8n';
import type { Registry } from '../../core/registry';
import { pickedCredential } from '../shared/credential';
import { asOptions, registryToList } from '../shared/fields/registry';

/**
 * A drop-down is told of its own node only, but the editor resolves expressions before it asks,
 * and follows a node that is renamed. No run ever reads this field.
 */
export const entryParametersField: INodeProperties = {
	displayName: 'Parameters of Validate Tool Call',
	name: 'entryParameters',
	type: 'hidden',
	default: "={{ $('Validate Tool Call').params }}",
};

/** For a Validate Tool Call that had another name before this node was added. */
export const previousParametersField: INodeProperties = {
	displayName: 'Parameters of the Node Before',
	name: 'previousParameters',
	type: 'hidden',
	default: '={{ $input.params }}',
};

async function entryRegistry(context: ILoadOptionsFunctions): Promise<Registry> {
	const entry = ['previousParameters', 'entryParameters']
		.map((name): unknown => context.getCurrentNodeParameter(name))
		.find((parameters) => isObject(parameters) && 'registrySource' in parameters);
	if (entry) return await registryToList(context, entry as INodeParameters);
	if (await pickedCredential(context))
		return await registryToList(context, { registrySource: 'credential' });
	throw new NodeOperationError(
		context.getNode(),
		'No node is named "Validate Tool Call". Give it that name, or switch to Expression and type the names of the tools.',
	);
}

export async function getToolNames(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return asOptions((await entryRegistry(this)).tools.keys());
}

/** A field can always be typed, so a registry that cannot be read is no error here. */
export async function getArgumentNames(
	this: ILoadOptionsFunctions,
): Promise<INodePropertyOptions[]> {
	const tools = await entryRegistry(this).then(
		({ tools }) => [...tools.values()],
		() => [],
	);
	const names = tools.flatMap(({ input }) => argumentNames(input.schema));
	return [...asOptions(names), { name: 'Type a Field Below', value: '' }];
}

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
	const { registrySource = 'credential' } = (entry ?? {}) as INodeParameters;
	if (registrySource !== 'credential' || (await pickedCredential(context)))
		return await registryToList(context, { registrySource, ...(entry as INodeParameters) });
	throw new NodeOperationError(
		context.getNode(),
		entry
			? 'To list the tools, set Store to "From Credential"'
			: 'No node is named "Validate Tool Call"',
		{ description: 'Or switch this field to Expression, and type the names of the tools' },
	);
}

/** The editor hides an error's words behind "Set up credential", so an entry that picks nothing has them. */
export async function getToolNames(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return await entryRegistry(this).then(
		({ tools }) => asOptions(tools.keys()),
		({ message, description }: NodeOperationError) => [
			{ name: message, value: '', description: description ?? undefined },
		],
	);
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

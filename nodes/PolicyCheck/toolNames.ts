import {
	NodeOperationError,
	type ILoadOptionsFunctions,
	type INodeParameters,
	type INodeProperties,
	type INodePropertyOptions,
} from 'n8n-workflow';
import { isObject } from '../../core';
import { pickedCredential } from '../shared/credential';
import { toolOptions } from '../shared/fields/registry';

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

export async function getToolNames(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const entry = ['previousParameters', 'entryParameters']
		.map((name): unknown => this.getCurrentNodeParameter(name))
		.find((parameters) => isObject(parameters) && 'registrySource' in parameters);
	if (entry) return await toolOptions(this, entry as INodeParameters);
	if (await pickedCredential(this))
		return await toolOptions(this, { registrySource: 'credential' });
	throw new NodeOperationError(
		this.getNode(),
		'No node is named "Validate Tool Call". Give it that name, or switch to Expression and type the names of the tools.',
	);
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
	NodeHelpers,
	type INodeParameters,
	type INodePropertyOptions,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { asOperation, type Operation } from '../../n8n/effect/operationEffect';
import { installN8n } from './installN8n';

export interface StockOperation {
	type: string;
	resource: string;
	operation: Operation;
	/** Resource and operation as n8n exports them, which is without defaults. */
	exported: INodeParameters;
}

/** The node types of one of n8n's own packages, under their full names. */
export async function stockNodes(name: string): Promise<INodeTypeDescription[]> {
	const file = join(await installN8n(), 'node_modules', name, 'dist', 'types', 'nodes.json');
	const nodes: INodeTypeDescription[] = JSON.parse(readFileSync(file, 'utf8'));
	return nodes.map((node) => ({ ...node, name: `${name}.${node.name}` }));
}

function operationsOf(description: INodeTypeDescription, typeVersion: number): StockOperation[] {
	const node = { typeVersion };
	const properties = description.properties.filter(({ name }) =>
		['authentication', 'resource', 'operation'].includes(name),
	);
	const resolve = (values: INodeParameters, withDefaults: boolean): INodeParameters =>
		NodeHelpers.getNodeParameters(properties, values, withDefaults, false, node, description) ?? {};
	const choices = (name: string, values: INodeParameters): INodePropertyOptions[] =>
		properties
			.filter((property) => property.name === name)
			.filter((property) =>
				NodeHelpers.displayParameter(resolve(values, true), property, node, description),
			)
			.flatMap(({ options = [] }) => options as INodePropertyOptions[]);

	const resources = choices('resource', {}).map(({ value }) => ({ resource: value }));
	return (resources.length > 0 ? resources : [{}]).flatMap((values: INodeParameters) =>
		choices('operation', values).map((option) => ({
			type: description.name,
			resource: String(values.resource ?? ''),
			operation: asOperation(option),
			exported: resolve(resolve({ ...values, operation: option.value }, true), false),
		})),
	);
}

/** Every operation of every version of n8n's own nodes. */
export async function stockOperations(): Promise<StockOperation[]> {
	const packages = await Promise.all(
		['n8n-nodes-base', '@n8n/n8n-nodes-langchain'].map(stockNodes),
	);
	return packages
		.flat()
		.flatMap((description) =>
			[description.version].flat().flatMap((version) => operationsOf(description, version)),
		);
}

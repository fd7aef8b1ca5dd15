import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
	NodeHelpers,
	type INodeParameters,
	type INodePropertyOptions,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { installN8n } from './installN8n';

export interface StockOperation {
	type: string;
	operation: string;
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
	const choices = (name: string, values: INodeParameters): INodeParameters[] =>
		properties
			.filter((property) => property.name === name)
			.filter((property) =>
				NodeHelpers.displayParameter(resolve(values, true), property, node, description),
			)
			.flatMap(({ options = [] }) => options as INodePropertyOptions[])
			.map(({ value }) => ({ ...values, [name]: value }));

	const resources = choices('resource', {});
	return (resources.length > 0 ? resources : [{}])
		.flatMap((resource) => choices('operation', resource))
		.map((values) => ({
			type: description.name,
			operation: String(values.operation),
			exported: resolve(resolve(values, true), false),
		}));
}

/** Every operation of every version of the nodes in n8n-nodes-base. */
export async function stockOperations(): Promise<StockOperation[]> {
	return (await stockNodes('n8n-nodes-base')).flatMap((description) =>
		[description.version].flat().flatMap((version) => operationsOf(description, version)),
	);
}

import type { IExecuteFunctions, INodeExecutionData, INodeParameters } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { exportTools, findTool, type ExportFormat } from '../../core/registry';
import { entrySettings } from '../shared/entrySettings';
import { readRegistry } from '../shared/fields/registry';
import { openGuard } from '../shared/openGuard';

function nextValidator(context: IExecuteFunctions): INodeParameters {
	const { name, type } = context.getNode();
	const found = context
		.getChildNodes(name, { includeNodeParameters: true })
		.filter((node) => node.type === type && node.parameters?.operation === 'validate');
	if (found.length === 1) return found[0].parameters!;
	throw new ConfigurationError(
		`${found.length || 'No'} Validate Tool Call nodes come after this one`,
		'Connect exactly one after the model, or define the tools on this node.',
	);
}

/** Adds the callable tools to each item: as `schema` for the parser, and as `tools` for a provider. */
export async function describeTools(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGuard(context);
	const own = context.getNode().parameters;
	const parameters = own.registrySource === 'next' ? nextValidator(context) : own;
	const { registry } = await readRegistry(context, guard, parameters);
	const { environment } = entrySettings(context, guard, parameters);
	const callable = [...registry.tools.values()]
		.filter(({ name }) => !('refusal' in findTool(registry, name, environment)))
		.map(({ name, description, input }) => ({ name, description, schema: input.schema }));

	const format = context.getNodeParameter('format', 0) as ExportFormat;
	const described = {
		[format === 'structuredOutputParser' ? 'schema' : 'tools']: exportTools(callable, format, [
			...registry.tools.keys(),
		]),
	};
	return [
		context.getInputData().map(({ json, binary }, item) => ({
			json: { ...json, ...described },
			binary,
			pairedItem: { item },
		})),
	];
}

import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { exportTools, type ExportFormat } from '../../core/contract/exportTools';
import { findTool } from '../../core/registry/findTool';
import { entrySettings } from '../shared/entrySettings';
import { readRegistry } from '../shared/fields/registry';
import { openGuard } from '../shared/openGuard';

/** Adds the callable tools to each item: as `schema` for the parser, and as `tools` for a provider. */
export async function describeTools(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGuard(context);
	const { registry } = await readRegistry(context, guard);
	const { environment } = entrySettings(context, guard);
	const callable = [...registry.tools.values()]
		.filter(({ name }) => !('refusal' in findTool(registry, name, environment)))
		.map(({ name, description, input }) => ({ name, description, schema: input.schema }));

	const format = context.getNodeParameter('format', 0) as ExportFormat;
	const described = {
		[format === 'structuredOutputParser' ? 'schema' : 'tools']: exportTools(callable, format),
	};
	return [
		context.getInputData().map(({ json, binary }, item) => ({
			json: { ...json, ...described },
			binary,
			pairedItem: { item },
		})),
	];
}

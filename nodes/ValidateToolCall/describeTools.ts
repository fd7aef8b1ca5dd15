import {
	nodeNameToToolName,
	traverseNodeParameters,
	type FromAIArgument,
	type IExecuteFunctions,
	type INodeExecutionData,
	type NodeTypeAndVersion,
} from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { exportTools, findTool, type ExportedTool, type ExportFormat } from '../../core/registry';
import { asAttached, inputsOf, isGuardNode } from '../../n8n';
import { workflowGraph } from '../internals';
import { entrySettings } from '../shared/entrySettings';
import { readRegistry } from '../shared/fields/registry';
import { openGuard } from '../shared/openGuard';

function nextEntry(context: IExecuteFunctions): NodeTypeAndVersion {
	const found = context
		.getChildNodes(context.getNode().name, { includeNodeParameters: true })
		.filter(
			(node) =>
				isGuardNode(node, 'runToolCall') ||
				(isGuardNode(node, 'validateToolCall') && node.parameters?.operation === 'validate'),
		);
	if (found.length === 1) return found[0];
	throw new ConfigurationError(
		`${found.length || 'No'} Validate Tool Call nodes come after this one`,
		'Connect exactly one, or one Run Tool Call, after the model. Or define the tools on this node.',
	);
}

/** Only the node that they are attached to can set them up, so this reads their `$fromAI` fields. */
function attachedTools(context: IExecuteFunctions, entry: NodeTypeAndVersion): ExportedTool[] {
	const graph = workflowGraph(context);
	const attached = inputsOf(graph, entry, 'ai_tool', 0).map(({ node }) =>
		asAttached(graph, entry, node),
	);
	return attached
		.filter(({ disabled }) => !disabled)
		.map((node) => {
			const fields: FromAIArgument[] = [];
			traverseNodeParameters(node.parameters, fields);
			if (fields.length === 0 && node.type.startsWith('@n8n/')) {
				throw new ConfigurationError(
					`The arguments of "${node.name}" cannot be read from here`,
					`On "${entry.name}", set Define Tools With to Fields, and describe the tool there.`,
				);
			}
			const properties = fields.map(({ key, type = 'string', description }) => [
				key,
				{ ...(type !== 'json' && { type }), ...(description && { description }) },
			]);
			const required = fields.filter(({ defaultValue }) => defaultValue === undefined);
			const { toolDescription, description } = node.parameters ?? {};
			return {
				name: nodeNameToToolName(node.name),
				description: String(toolDescription ?? description ?? ''),
				schema: {
					type: 'object',
					properties: Object.fromEntries(properties),
					required: [...new Set(required.map(({ key }) => key))],
				},
			};
		});
}

async function toolsOf(context: IExecuteFunctions): Promise<[ExportedTool[], string[]?]> {
	const own = context.getNode();
	const entry = own.parameters.registrySource === 'next' ? nextEntry(context) : own;
	const parameters = entry.parameters!;
	if (parameters.registrySource === 'attached')
		return [attachedTools(context, entry as NodeTypeAndVersion)];
	const guard = await openGuard(context);
	const { registry } = await readRegistry(context, guard, parameters);
	const { environment } = entrySettings(context, guard, parameters);
	const callable = [...registry.tools.values()]
		.filter(({ name }) => !('refusal' in findTool(registry, name, environment)))
		.map(({ name, description, input }) => ({ name, description, schema: input.schema }));
	return [callable, [...registry.tools.keys()]];
}

/** Adds the callable tools to each item: as `schema` for the parser, and as `tools` for a provider. */
export async function describeTools(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const [callable, allNames] = await toolsOf(context);
	const format = context.getNodeParameter('format', 0) as ExportFormat;
	const described = {
		[format === 'structuredOutputParser' ? 'schema' : 'tools']: exportTools(
			callable,
			format,
			allNames,
		),
	};
	return [
		context.getInputData().map(({ json, binary }, item) => ({
			json: { ...json, ...described },
			binary,
			pairedItem: { item },
		})),
	];
}

import { isObject, type JsonObject } from '../../core';
import {
	argumentNames,
	clearOfCallLabels,
	fromText,
	takesChoices,
	withInputNamed,
	withoutCallLabels,
} from '../../n8n';
import { forMessageNode, portableTool, withoutChoices, type Tool } from '../../core/registry';
import { argumentForm, hostType, workflowGraph } from '../internals';
import type { Attached } from './attachments';
import type { SetUp } from './setUp';

export interface HostTool {
	name: string;
	description: string;
	schema: JsonObject;
	/** The model's arguments, out of what the host passes to the tool. */
	argumentsOf(given: unknown): unknown;
}

/** A tool as the agent or server above must be shown it. */
export function toolForHost(
	{ context, settings }: SetUp,
	tool: Tool,
	attached: Attached,
): HostTool {
	const { tools, sizeLimits } = settings.registry;
	const own = { name: tool.name, description: tool.description || attached.description };
	const portable = portableTool({ ...own, schema: tool.input.schema }, tools.keys());
	const schema = takesChoices(workflowGraph(context), context.getNode().name)
		? portable.schema
		: withoutChoices(portable.schema);
	// Prompts use n8n's name, so it stays even if one provider would want it to start with a letter.
	const shown = {
		...portable,
		schema,
		name: /^[\w-]{1,64}$/.test(tool.name) ? tool.name : portable.name,
	};
	switch (argumentForm(context)) {
		case 'labelled':
			return {
				...shown,
				schema: clearOfCallLabels(shown.schema),
				argumentsOf: (given) => withoutCallLabels(given, tool),
			};
		case 'text': {
			const isPlain = ['', 'input'].includes(argumentNames(shown.schema).join());
			const form = isPlain
				? ''
				: `\nIts input is JSON of this schema: ${JSON.stringify(shown.schema)}`;
			return {
				...shown,
				description: shown.description + form,
				argumentsOf: (given) => fromText(given, tool, sizeLimits),
			};
		}
		case 'plain':
			return {
				...shown,
				schema: forMessageNode(shown.schema, hostType(context)),
				argumentsOf(given) {
					const wrapped =
						attached.takesText &&
						isObject(given) &&
						Object.keys(given).join() === 'input' &&
						!argumentNames(shown.schema).includes('input');
					return wrapped ? fromText(given.input, tool, sizeLimits) : withInputNamed(given, tool);
				},
			};
	}
}

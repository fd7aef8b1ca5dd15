import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, type Delivery, type Surroundings } from '../../core';
import { pathSteps, readingFor, type Registry } from '../../core/registry';
import { ConversationReader } from './conversation/readConversation';
import { callerReader } from './fields/caller';
import { checkModes } from './fields/everydayChecks';
import { perItem } from './perItem';
import { takeProposals } from './takeProposals';
import { threadReader } from './threadReader';

export interface Proposed {
	deliveries(): Delivery[];
	/** The item without the unchecked proposal. */
	rest: INodeExecutionData;
}

function fixedTool(context: IExecuteFunctions, index: number): string | undefined {
	if (context.getNodeParameter('inputHolds', 0, 'call') !== 'arguments') return undefined;
	const tool = String(context.getNodeParameter('tool', index) ?? '').trim();
	// With no name, the item would be read as a whole call, and so choose its own tool.
	if (!tool)
		throw new ConfigurationError('No tool is chosen', 'Pick the tool that the arguments are for.');
	return tool;
}

/** Takes `body.call`, and the `{{ $json.body.call }}` that people write from habit. */
function inputPath(context: IExecuteFunctions): string[] {
	const typed = String(context.getNodeParameter('options.inputField', 0, '')).trim();
	return pathSteps(typed.replace(/^\{\{\s*(.*?)\s*\}\}$/s, '$1').replace(/^\$json\b/, ''));
}

/** Reads what the model proposes in one input item, and for whom. */
export function proposalReader(
	context: IExecuteFunctions,
	registry: Registry,
): (index: number) => Proposed {
	const items = context.getInputData();
	const callerOf = callerReader(context);
	const toolOf = perItem(context, ['tool'], (index) => fixedTool(context, index));
	const path = inputPath(context);
	const { $runIndex: run } = context.getWorkflowDataProxy(0);
	const placeOf = (index: number): string | undefined => {
		if (run > 0) return `${run + 1}.${index + 1}`;
		return items.length > 1 ? `${index + 1}` : undefined;
	};
	const { name, parameters } = context.getNode();
	let reader: ConversationReader | undefined;
	const threadOf = threadReader(context, run);
	return (index) => {
		const item = items[index];
		const { proposals, rest } = takeProposals(item.json, path, readingFor(registry, toolOf(index)));
		return {
			rest: { ...item, json: rest },
			deliveries() {
				const bound = callerOf(index, [item]);
				const whence = { ...bound.whence, answer: `${name}/${run}`, thread: threadOf(index) };
				const surroundings: Surroundings = {
					conversation: () =>
						(reader ??= new ConversationReader(context)).ofItem(index, bound.userMessage),
					modesOf: (tool) => checkModes(parameters, [tool]),
					// Policy Check's form may.
					mayAddRules: true,
				};
				return proposals.map((proposal, i) => ({
					proposal,
					surroundings,
					...bound,
					whence: { ...whence, position: `${whence.answer}/${index}/${i}` },
					place: placeOf(index),
				}));
			},
		};
	};
}

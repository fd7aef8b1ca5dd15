import type { IDataObject, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, type Delivery, type Surroundings } from '../../core';
import { pathSteps, readingFor, type Proposal, type Registry } from '../../core/registry';
import { isBaseNode, isGuardNode, kindOf, nearestBefore } from '../../n8n';
import { workflowGraph } from '../internals';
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

function fixedTool(
	context: IExecuteFunctions,
	index: number,
	onlyTool?: string,
): string | undefined {
	if (context.getNodeParameter('inputHolds', 0, 'call') !== 'arguments') return undefined;
	const tool =
		String(context.getNodeParameter('tool', index) ?? '').trim() ||
		(context.getNode().parameters.tool ? '' : onlyTool);
	// With no name, the item would be read as a whole call, and so choose its own tool.
	if (!tool)
		throw new ConfigurationError(
			'No tool is chosen',
			'Under Tool Name, give the tool that the arguments are for.',
		);
	return tool;
}

/** Only if no other node has made the items: beside a model's answer, the body is a stranger's. */
function comesFromWebhook(context: IExecuteFunctions): boolean {
	const { body, webhookUrl } = context.getInputData()[0]?.json ?? {};
	if (body === undefined || webhookUrl === undefined) return false;
	const makers = nearestBefore(
		workflowGraph(context),
		context.getNode(),
		(node) => kindOf(node) !== 'flow',
	);
	return makers.every(
		({ node }) => isBaseNode(node, 'webhook') || isGuardNode(node, 'approvalInboxTrigger'),
	);
}

/** Takes `body.call`, and the `{{ $json.body.call }}` that people write from habit. */
function inputPath(context: IExecuteFunctions): string[] {
	const typed = String(context.getNodeParameter('options.inputField', 0, '')).trim();
	if (!typed && comesFromWebhook(context)) return ['body'];
	return pathSteps(typed.replace(/^\{\{\s*(.*?)\s*\}\}$/s, '$1').replace(/^\$json\b/, ''));
}

/** Reads what the model proposes in one input item, and for whom. */
export function proposalReader(
	context: IExecuteFunctions,
	registry: Registry,
	ownName: (typed: string) => string = (typed) => typed,
): (index: number) => Proposed {
	const items = context.getInputData();
	const callerOf = callerReader(context);
	const onlyTool = registry.tools.size === 1 ? [...registry.tools.keys()][0] : undefined;
	const toolOf = perItem(context, ['tool'], (index) => {
		const typed = fixedTool(context, index, onlyTool);
		return typed && ownName(typed);
	});
	const path = inputPath(context);
	const { $runIndex: run } = context.getWorkflowDataProxy(0);
	const placeOf = (index: number): string | undefined => {
		if (run > 0) return `${run + 1}.${index + 1}`;
		return items.length > 1 ? `${index + 1}` : undefined;
	};
	const { name, parameters } = context.getNode();
	let reader: ConversationReader | undefined;
	const threadOf = threadReader(context, run);
	/** With one tool, what holds no call of it and nothing but its arguments is taken for those. */
	function take(json: IDataObject, tool?: string): ReturnType<typeof takeProposals> {
		const asCall = takeProposals(json, path, readingFor(registry, tool));
		const isCall = ({ reply }: Proposal): boolean => ownName(reply.tool ?? '') === onlyTool;
		if (tool || !onlyTool || asCall.proposals.some(isCall)) return asCall;
		const reading = readingFor(registry, onlyTool);
		const bare = takeProposals(json, path, reading);
		const [first] = bare.proposals;
		const given = first.ok ? Object.keys(first.arguments) : [];
		return given.length > 0 && given.every((name) => reading.fields?.includes(name))
			? bare
			: asCall;
	}
	return (index) => {
		const item = items[index];
		const { proposals, rest } = take(item.json, toolOf(index));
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

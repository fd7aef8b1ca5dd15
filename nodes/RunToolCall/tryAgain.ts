import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, type JsonObject, type Refused } from '../../core';
import { feedback } from '../../core/registry';
import { kindOf, type Graph } from '../../n8n';
import { linkedAncestors, runData, workflowGraph, type Ancestor } from '../internals';
import type { Routed } from '../shared/routeAnswers';

export const TRY_AGAIN = 2;

interface Way {
	/** The item that the model was given, and its answer. */
	asked: INodeExecutionData;
	answered: INodeExecutionData;
	/** How often it has gone back already. */
	tries: number;
}

/** Undefined if item linking does not lead back to a model and a trigger: the tries could not be counted. */
function wayOf(context: IExecuteFunctions, graph: Graph, index: number): Way | undefined {
	const path: Ancestor[] = [];
	linkedAncestors(context, index, (ancestor) => path.push(ancestor) < 0);
	const runs = runData(context)?.resultData.runData ?? {};
	const isStart = ({ node, source }: Ancestor): boolean =>
		!runs[node][source.previousNodeRun ?? 0].source.some(Boolean);
	const models = graph.nodes.filter((node) => kindOf(node) === 'model').map(({ name }) => name);
	const at = path.findIndex(({ node }) => models.includes(node));
	if (at < 0 || !path[at + 1] || !path.some(isStart)) return undefined;
	const { name } = context.getNode();
	const back = path.filter(
		({ node, source }) => node === name && source.previousNodeOutput === TRY_AGAIN,
	);
	return { answered: path[at].item, asked: path[at + 1].item, tries: back.length };
}

function itemFor({ asked, answered }: Way, refused: Refused[], others: number): INodeExecutionData {
	const errors = refused.map(({ call, refusal }) => ({ tool: call.tool, refusal }));
	const said = feedback(answered.json as JsonObject, errors, others);
	const { chatInput } = asked.json;
	// A model node reads `chatInput` unless it is given a prompt.
	const chat = typeof chatInput === 'string' && { chatInput: `${chatInput}\n\n${said}` };
	return { json: { ...asked.json, ...chat, feedback: said }, binary: asked.binary };
}

/** How often a call may go back. Throws before any call runs, if it would have no way there. */
export function triesAllowed(context: IExecuteFunctions): number {
	const allowed = Number(context.getNodeParameter('options.secondTries', 0, 0));
	const { connections } = workflowGraph(context);
	if (!(allowed > 0) || connections[context.getNode().name]?.main?.[TRY_AGAIN]?.length)
		return allowed;
	throw new ConfigurationError(
		'Nothing is connected to Try Again',
		'Connect it to the model node, and put {{ $json.feedback }} in its prompt. Or remove Second Tries under Options.',
	);
}

/** Takes out the refusals that a model may mend, as one item for each of its answers. */
export function tryAgain(
	context: IExecuteFunctions,
	routed: Routed[],
	allowed: number,
	waiting: number[],
): { ended: Routed[]; again: INodeExecutionData[] } {
	const graph = workflowGraph(context);
	const byItem = new Map<number, Routed[]>();
	for (const one of routed) if (!byItem.get(one.from[0])?.push(one)) byItem.set(one.from[0], [one]);
	const sentBack = new Set<Routed>();
	const again = [...byItem].flatMap(([item, all]) => {
		const mendable = all.filter(
			({ answer }) => answer.status === 'refused' && answer.refusal.mayRevise,
		);
		const way = mendable.length > 0 && wayOf(context, graph, item);
		if (!way || way.tries >= allowed) return [];
		for (const one of mendable) sentBack.add(one);
		const refused = mendable.map(({ answer }) => answer as Refused);
		const others = all.length - mendable.length + Number(waiting.includes(item));
		return { ...itemFor(way, refused, others), pairedItem: { item } };
	});
	return { ended: routed.filter((one) => !sentBack.has(one)), again };
}

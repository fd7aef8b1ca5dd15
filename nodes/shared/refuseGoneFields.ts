import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError, GUARD_FIELDS } from '../../core';
import {
	downstream,
	inputsOf,
	isGuardNode,
	itemReads,
	kindOf,
	RUN_OUTPUT,
	untilVerified,
	type GraphNode,
} from '../../n8n';
import { linkedAncestors, workflowGraph } from '../internals';

/** n8n reads a field that is not there as nothing, so the action would be sent with a gap in it. */
export function refuseGoneFields(
	node: GraphNode,
	items: { before: IDataObject; now: IDataObject },
	instead: (argument: string) => string,
): void {
	const isGone = ([field]: string[]): boolean =>
		Object.hasOwn(items.before, field) &&
		!Object.hasOwn(items.now, field) &&
		!GUARD_FIELDS.includes(field);
	const path = itemReads(node).paths.find(isGone);
	if (!path) return;
	throw new ConfigurationError(
		`"${node.name}" reads $json.${path.join('.')}, which is no longer on the item that it gets`,
		`For a checked argument, write {{ ${instead(path.at(-1)!)} }}. For anything else, name the node that gave it.`,
	);
}

/** For the nodes that get the items of Run as they are. */
export function refuseGoneFieldsAfterRun(context: IExecuteFunctions): void {
	const graph = workflowGraph(context);
	const { name } = context.getNode();
	const passing = downstream(
		graph,
		{ node: name, output: RUN_OUTPUT },
		(node) => kindOf(node) !== 'flow',
	);
	const readers = untilVerified(graph, name, RUN_OUTPUT).filter((reader) =>
		inputsOf(graph, reader).every(({ node }) => node.name === name || passing.includes(node)),
	);
	if (readers.every((reader) => itemReads(reader).paths.length === 0)) return;
	const entries = graph.nodes
		.filter((node) => isGuardNode(node, 'validateToolCall'))
		.map((node) => node.name);
	let isPastEntry = false;
	const [origin] = linkedAncestors(context, 0, ({ node }) => {
		const isOrigin = isPastEntry;
		isPastEntry ||= entries.includes(node);
		return isOrigin;
	});
	const items = { before: origin?.item.json ?? {}, now: context.getInputData()[0]?.json ?? {} };
	const whole = ['output', 'args', 'arguments', 'body'];
	const instead = (last: string): string =>
		`$json.toolCall.args${whole.includes(last) ? '' : `.${last}`}`;
	for (const reader of readers) refuseGoneFields(reader, items, instead);
}

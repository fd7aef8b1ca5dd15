import type { IDataObject, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { didYouMean } from '../../core/nearest';
import { isGuardNode } from '../../core/wiring/graph';
import { linkedAncestors } from '../shared/internals/runData';

/** All that the side effect gave for one call. */
export interface Group {
	/** The item that left Run, if there is one. A result cannot name its own call. */
	run?: INodeExecutionData;
	results: Set<INodeExecutionData>;
	from: number[];
}

function resultNode(context: IExecuteFunctions, parents: string[]): string {
	const name = String(context.getNodeParameter('options.resultNode', 0, '')).trim();
	if (!name || parents.includes(name)) return name;
	throw new ConfigurationError(
		`No node named "${name}" comes before this one`,
		`Correct Result From Node.${didYouMean(name, parents)}`,
	);
}

export function groupByCall(context: IExecuteFunctions): Group[] {
	const parents = context.getParentNodes(context.getNode().name);
	const executors = parents
		.filter((node) => isGuardNode(node, 'idempotentExecute'))
		.map(({ name }) => name);
	const source = resultNode(
		context,
		parents.map(({ name }) => name),
	);
	const groups = new Map<INodeExecutionData, Group>();
	for (const [index, item] of context.getInputData().entries()) {
		const runs = linkedAncestors(context, index, ({ node }) => executors.includes(node));
		const run = runs.length === 1 ? runs[0].item : undefined;
		const group = groups.get(run ?? item) ?? { run, results: new Set(), from: [] };
		groups.set(run ?? item, group);
		group.from.push(index);

		// The search stops at Run, so that a loop's earlier round is never taken for this one.
		const linked = source
			? linkedAncestors(context, index, ({ node }) => node === source || executors.includes(node))
			: [];
		const named = linked.filter(({ node }) => node === source).map((ancestor) => ancestor.item);
		for (const result of named.length > 0 ? named : [item]) group.results.add(result);
	}
	return [...groups.values()];
}

/** A node may pass its input's fields on beside its own. What was there before is not its result. */
function ownFields({ json, error }: INodeExecutionData, before: IDataObject): IDataObject {
	const failure = json.error ?? error;
	// Spread, because the JSON form of n8n's errors leaves out the status code.
	if (failure instanceof Error) return { error: { ...failure, message: failure.message } };
	if (json.toolCall === undefined) return json;
	const own = Object.entries(json).filter(
		([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
	);
	// With nothing of its own, the node is off or has failed, which the call left on it shows.
	return own.length > 0 ? Object.fromEntries(own) : json;
}

export function resultsOf({ run, results }: Group): JsonObject[] {
	return [...results].map((item) => ownFields(item, run?.json ?? {}) as JsonObject);
}

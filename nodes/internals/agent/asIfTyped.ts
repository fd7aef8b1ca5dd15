import type { INodeExecutionData } from 'n8n-workflow';
import { isTrigger, kindOf, type GraphNode } from '../../../n8n';
import { runData } from '../runData';
import { workflowGraph } from '../workflowGraph';

type Holder = Record<string, unknown>;
type Field = [holder: Holder, name: string, value: string];

function fieldsHolding(text: string, values: unknown[]): Field[] {
	const holders = new Set(values as Holder[]);
	const found: Field[] = [];
	for (const holder of holders) {
		for (const [name, value] of Object.entries(holder)) {
			if (typeof value === 'object' && value !== null) holders.add(value as Holder);
			else if (typeof value === 'string' && value.trim() === text)
				found.push([holder, name, value]);
		}
	}
	return found;
}

/** A record's `vip: "yes"`, or a constant of the builder's, is no copy of the user's "yes". */
function hasOwnSource(node: GraphNode, text: string): boolean {
	const kind = kindOf(node);
	if (kind !== 'transform') return kind !== 'flow';
	return JSON.stringify(node.parameters ?? {})
		.split(/\\?["'`]/)
		.includes(text);
}

/**
 * Does `work` with `earlier` in every field that holds the `present` message, on these items and on
 * those of each node that has run. Nothing else runs meanwhile, and all is put back before n8n saves it.
 */
export async function asIfTyped<Result>(
	context: object,
	items: INodeExecutionData[],
	{ present, earlier }: { present: string; earlier: string },
	work: () => Promise<Result>,
): Promise<Result> {
	const runs = runData(context)?.resultData.runData ?? {};
	const { nodes } = workflowGraph(context);
	const outputsOf = (some: GraphNode[]): unknown[] =>
		some
			.flatMap(({ name }) => runs[name] ?? [])
			.flatMap((run) => run?.data?.main?.flatMap((output) => output ?? []) ?? [])
			.map(({ json }) => json);
	const namesIn = (some: GraphNode[]): string[] =>
		fieldsHolding(present, outputsOf(some)).map(([, name]) => name);
	const typed = namesIn(nodes.filter(isTrigger));
	const alike = namesIn(nodes.filter((node) => hasOwnSource(node, present)));
	const changed = fieldsHolding(present, [
		...items.map(({ json }) => json),
		...outputsOf(nodes),
	]).filter(([, name]) => typed.includes(name) || !alike.includes(name));
	for (const [holder, name] of changed) holder[name] = earlier;
	try {
		return await work();
	} finally {
		for (const [holder, name, value] of changed) holder[name] = value;
	}
}

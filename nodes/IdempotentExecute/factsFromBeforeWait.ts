import { isDeepStrictEqual } from 'node:util';
import type { IExecuteFunctions } from 'n8n-workflow';
import { isGuardNode } from '../../core/wiring/graph';
import { linkedAncestors, runData } from '../shared/internals/runData';

const NAMES_A_NODE = /\$(?:\(|node\[)\s*(["'`])(.+?)\1\s*[)\]]/g;
const READS_THE_INPUT = /\$(?:json|input)\b/;

/**
 * Names the facts of a call that waited whose expressions read nothing newer than the wait, as when
 * one is copied from Policy Check. What the trigger said cannot be looked up again, so it may stay.
 */
export function factsFromBeforeWait(context: IExecuteFunctions, itemIndex: number): string[] {
	const mapped = context.getNodeParameter('facts.values', itemIndex, [], {
		rawExpressions: true,
	}) as Array<{ name: string; value: unknown }>;
	const gates = context
		.getParentNodes(context.getNode().name)
		.filter((node) => isGuardNode(node, 'approvalGate', 'approvalInboxTrigger'))
		.map(({ name }) => name);
	const [gate] = linkedAncestors(context, itemIndex, ({ node }) => gates.includes(node));
	const runs = runData(context)?.resultData.runData;
	if (!gate || !runs) return mapped.map(({ name }) => name.trim());

	const wokeAt = runs[gate.node][gate.source.previousNodeRun ?? 0].startTime;
	const isOld = (node: string): boolean => {
		const last = runs[node]?.at(-1);
		return node === gate.node || (!!last?.source.some(Boolean) && last.startTime < wokeAt);
	};
	const inputIsOld = isDeepStrictEqual(context.getInputData()[itemIndex].json, gate.item.json);
	const readsOnlyOld = (expression: string): boolean => {
		const sources = [...expression.matchAll(NAMES_A_NODE)].map((match) => isOld(match[2]));
		if (READS_THE_INPUT.test(expression)) sources.push(inputIsOld);
		return sources.length > 0 && sources.every(Boolean);
	};
	return mapped.filter(({ value }) => readsOnlyOld(String(value))).map(({ name }) => name.trim());
}

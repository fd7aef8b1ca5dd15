import { isDeepStrictEqual } from 'node:util';
import type { IExecuteFunctions } from 'n8n-workflow';
import { isGuardNode } from '../../n8n';
import { linkedAncestors, runData, type Ancestor } from '../internals';
import { lastPause } from '../shared/lastPause';

const NAMES_A_NODE = /\$(?:\(|node\[)\s*(["'`])(.+?)\1\s*[)\]]/g;
const READS_THE_INPUT = /\$(?:json|input)\b/;

function nearest(
	context: IExecuteFunctions,
	index: number,
	...types: string[]
): Ancestor | undefined {
	const names = context
		.getParentNodes(context.getNode().name)
		.filter((node) => isGuardNode(node, ...types))
		.map(({ name }) => name);
	return linkedAncestors(context, index, ({ node }) => names.includes(node))[0];
}

function startOf(context: IExecuteFunctions, { node, source }: Ancestor): number {
	return runData(context)!.resultData.runData[node][source.previousNodeRun ?? 0].startTime;
}

/** Whether the execution has waited since Policy Check, for this call or for anything else. */
export function pausedSinceChecked(context: IExecuteFunctions, itemIndex: number): boolean {
	const wokeAt = lastPause(context);
	const check = wokeAt > 0 && nearest(context, itemIndex, 'policyCheck');
	return check ? startOf(context, check) < wokeAt : false;
}

/**
 * Names the facts of a call that waited whose expressions read nothing newer than the wait, as when
 * one is copied from Policy Check. What the trigger said cannot be looked up again, so it may stay.
 */
export function factsFromBeforeWait(context: IExecuteFunctions, itemIndex: number): string[] {
	const mapped = context.getNodeParameter('facts.values', itemIndex, [], {
		rawExpressions: true,
	}) as Array<{ name: string; value: unknown }>;
	const gate = nearest(context, itemIndex, 'approvalGate', 'approvalInboxTrigger', 'policyCheck');
	const runs = runData(context)?.resultData.runData;
	if (!gate || !runs) return mapped.map(({ name }) => name.trim());

	const wokeAt = Math.max(startOf(context, gate), lastPause(context));
	const isOld = (node: string): boolean => {
		const last = runs[node]?.at(-1);
		return node === gate.node || (!!last?.source.some(Boolean) && last.startTime < wokeAt);
	};
	const { json } = context.getInputData()[itemIndex];
	const before = ({ node }: Ancestor): boolean => isOld(node);
	const inputIsOld = linkedAncestors(context, itemIndex, before).some(({ item }) =>
		isDeepStrictEqual(json, item.json),
	);
	const readsOnlyOld = (expression: string): boolean => {
		const sources = [...expression.matchAll(NAMES_A_NODE)].map((match) => isOld(match[2]));
		if (READS_THE_INPUT.test(expression)) sources.push(inputIsOld);
		return sources.length > 0 && sources.every(Boolean);
	};
	return mapped.filter(({ value }) => readsOnlyOld(String(value))).map(({ name }) => name.trim());
}

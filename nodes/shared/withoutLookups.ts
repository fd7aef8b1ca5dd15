import { isDeepStrictEqual } from 'node:util';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { isObject, type JsonObject } from '../../core';
import { isGuardNode } from '../../n8n';
import { linkedAncestors, workflowGraph } from '../internals';
import type { Routed } from './routeAnswers';

function isFromFacts(name: string, value: unknown, facts: JsonObject): boolean {
	const holds = (fact: unknown): boolean =>
		(typeof value === 'object' && isDeepStrictEqual(fact, value)) ||
		(isObject(fact) && isDeepStrictEqual(fact[name], value)) ||
		(Array.isArray(fact) && fact.some(holds));
	return Object.hasOwn(facts, name) || Object.values(facts).some(holds);
}

/**
 * Gives, for a call that ends at this node, the item that may go on to whoever asked. A refused one
 * has only what it came in with. A finished one also keeps what was added since, apart from the facts.
 */
export function withoutLookups(context: IExecuteFunctions): (routed: Routed) => INodeExecutionData {
	const entries = workflowGraph(context)
		.nodes.filter((node) => isGuardNode(node, 'validateToolCall', 'approvalInboxTrigger'))
		.map(({ name }) => name);
	const isEntry = isGuardNode(
		context.getNode(),
		'validateToolCall',
		'approvalInboxTrigger',
		'runToolCall',
	);
	return ({ answer, item, from, leftBy }) => {
		if (isEntry || answer.status === 'passed') return item;
		const facts = answer.status === 'finished' ? answer.call.facts : undefined;
		if (facts && Object.keys(facts).length === 0) return item;
		const [index, source] = leftBy ?? [from[0]];
		const origins = linkedAncestors(context, index, ({ node }) => entries.includes(node), source);
		const origin: INodeExecutionData = origins.length === 1 ? origins[0].item : { json: {} };
		if (!facts) return origin;
		const kept = Object.entries(item.json).filter(
			([name, value]) =>
				isDeepStrictEqual(origin.json[name], value) || !isFromFacts(name, value, facts),
		);
		return { ...item, json: Object.fromEntries(kept) };
	};
}

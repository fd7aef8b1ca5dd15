import { ConfigurationError, fingerprint, type Delivery, type Whence } from '../../core';
import { LARGEST_SIZES, readProposals, type SizeLimits } from '../../core/registry';
import { agentRunOf } from '../internals';
import { callerReader, type BoundCaller } from '../shared/fields/caller';
import { readsOf } from './readsOf';
import type { SetUp } from './setUp';
import { agentSurroundings } from './surroundings';

/** By agent run and node. AI Agent 2 sets this node up again for each of its items. */
const callers = new WeakMap<object, Map<string, BoundCaller>>();

/** Before AI Agent 3, n8n does not say which of the agent's items a call is for. */
function callerOfAll({ context, items }: SetUp): BoundCaller {
	const callerOf = callerReader(context);
	const bound = callerOf(0, items);
	const own = fingerprint(bound.caller);
	const differs = (index: number): boolean => {
		const { caller } = callerOf(index, items);
		return caller !== bound.caller && fingerprint(caller) !== own;
	};
	if (items.some((_, index) => index > 0 && differs(index))) {
		throw new ConfigurationError(
			'This agent has items for several callers, and does not say which one a call is for',
			'Use version 3 of the AI Agent node, or give it one item at a time with Loop Over Items.',
		);
	}
	return bound;
}

export function callerOfRun(ready: SetUp): BoundCaller {
	const run = agentRunOf(ready.context);
	const { name } = ready.context.getNode();
	const known = callers.get(run) ?? new Map<string, BoundCaller>();
	callers.set(run, known);
	if (!known.has(name)) known.set(name, callerOfAll(ready));
	return known.get(name)!;
}

/** A watched call runs however large it is. */
export function sizeLimitsOf({ watching, registry }: SetUp['settings']): SizeLimits {
	return watching ? LARGEST_SIZES : registry.sizeLimits;
}

/** One call as the agent made it, with the caller that the agent's input names. */
export async function deliveryOf(
	ready: SetUp,
	call: { id?: string; tool: string; arguments: unknown },
	whence: Whence,
): Promise<Delivery> {
	const { settings, offered, attachments } = ready;
	const [proposal] = readProposals(call, { limits: sizeLimitsOf(settings) }).proposals;
	const bound = callerOfRun(ready);
	return {
		...bound,
		proposal,
		surroundings: agentSurroundings(ready, bound),
		whence: { ...bound.whence, ...whence },
		reads: await readsOf(ready, call.tool, 0),
		defaultsFor(tool, args) {
			const attached = offered.get(tool)?.attached;
			return attached ? attachments.defaultsFor(attached, args) : [];
		},
	};
}

import { ConfigurationError } from '../../core/errors';
import type { Delivery } from '../../core/gates/validateCalls';
import { fingerprint } from '../../core/json';
import { readProposals } from '../../core/proposal/readProposals';
import { callerReader } from '../shared/fields/caller';
import type { SetUp } from './setUp';

/** One call as the agent made it, with the caller that the agent's input names. */
export function deliveryOf(
	{ context, items, settings }: SetUp,
	call: { id?: string; tool: unknown; arguments: unknown },
): Delivery {
	const callerOf = callerReader(context);
	const bound = callerOf(0);
	const own = fingerprint(bound.caller);
	if (items.some((_, index) => index > 0 && fingerprint(callerOf(index).caller) !== own)) {
		throw new ConfigurationError(
			'This agent has items for several callers, and does not say which one a call is for',
			'Use version 3 of the AI Agent node, or give it one item at a time with Loop Over Items.',
		);
	}
	const [proposal] = readProposals(call, { limits: settings.registry.sizeLimits }).proposals;
	return { ...bound, proposal };
}

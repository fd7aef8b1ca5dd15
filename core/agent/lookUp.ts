import { readFacts } from '../call/readFacts';
import { messageOf } from '../errors';
import type { JsonObject } from '../json';
import { classifyReply, type ToolReply } from './toolReply';

export type LookedUp = { facts: JsonObject } | { failed: string };

/** How n8n's workflow tool words a workflow that gave no item. */
const NO_ITEM = 'There was an error: "The workflow did not return a response"';

function gaveNoItem(reply: ToolReply): boolean {
	if ('threw' in reply) return messageOf(reply.threw) === NO_ITEM;
	return 'doubt' in reply && reply.doubt === NO_ITEM;
}

/**
 * A record that does not exist is an absent fact. A lookup that broke, was turned away or could not
 * be called is no answer: a rule may take an absent fact to mean that nothing stands in the way.
 * The names in `state` are compared before and after, so for them no item is an empty list.
 */
export async function lookUp(
	names: string[],
	ask: (name: string) => Promise<ToolReply>,
	state: string[],
): Promise<LookedUp> {
	const found: Array<{ name: string; value: unknown }> = [];
	for (const name of names) {
		const reply = await ask(name);
		const outcome = classifyReply(gaveNoItem(reply) ? { returned: [] } : reply, []);
		if (outcome.kind === 'success') {
			const { body: value } = outcome;
			const none = Array.isArray(value) && value.length === 0;
			if (!none || state.includes(name)) found.push({ name, value });
		} else if (!outcome.notFound) return { failed: name };
	}
	return { facts: readFacts(found) };
}

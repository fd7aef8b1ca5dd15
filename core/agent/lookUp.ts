import { readFacts } from '../model/readFacts';
import { messageOf } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';
import { jsonOrText } from '../results/mcpResult';
import type { FactShape } from './factsWanted';
import { classifyReply, type ToolReply } from '../results/toolReply';

export type LookedUp = { facts: JsonObject } | { failed: string } | { ambiguous: string };

/** How n8n's workflow tool words a workflow that gave no item. */
const NO_ITEM = 'There was an error: "The workflow did not return a response"';

function gaveNoItem(reply: ToolReply): boolean {
	if ('threw' in reply) return messageOf(reply.threw) === NO_ITEM;
	return 'unknown' in reply && reply.unknown === NO_ITEM;
}

/** The rows that a tool gave, as n8n lists its items. */
function isList(reply: ToolReply): boolean {
	return 'returned' in reply && Array.isArray(jsonOrText(reply.returned as Json));
}

/**
 * A record that does not exist is an absent fact. A lookup that broke, was turned away or could not
 * be called is no answer: a rule may take an absent fact to mean that nothing stands in the way.
 * A fact has the shape that the rules read it in, however many rows came.
 */
export async function lookUp(
	wanted: Map<string, FactShape>,
	ask: (name: string) => Promise<ToolReply>,
): Promise<LookedUp> {
	const found: Array<{ name: string; value: unknown }> = [];
	for (const [name, shape] of wanted) {
		const asked = await ask(name);
		const reply = gaveNoItem(asked) ? { returned: [] } : asked;
		const outcome = classifyReply(reply, { role: 'lookup', noEffectStatuses: [] });
		if (outcome.kind !== 'success') {
			if (outcome.notFound) continue;
			return { failed: name };
		}
		const { body } = outcome;
		if (!Array.isArray(body)) {
			const isRow = isObject(body) ? shape === 'list' : shape !== 'record' && isList(reply);
			found.push({ name, value: isRow ? [body] : body });
		} else if (shape === 'record') {
			if (body.length > 1) return { ambiguous: name };
			if (body.length === 1) found.push({ name, value: body[0] });
		} else if (body.length > 0 || shape !== 'any') found.push({ name, value: body });
	}
	return { facts: readFacts(found) };
}

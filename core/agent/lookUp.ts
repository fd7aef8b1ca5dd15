import { readFacts } from '../call/readFacts';
import type { JsonObject } from '../json';
import { classifyReply, type ToolReply } from './toolReply';

export type LookedUp = { facts: JsonObject } | { failed: string };

/** A record that does not exist is an absent fact, which denies. A lookup that broke is no answer. */
export async function lookUp(
	names: string[],
	ask: (name: string) => Promise<ToolReply>,
): Promise<LookedUp> {
	const found: Array<{ name: string; value: unknown }> = [];
	for (const name of names) {
		const outcome = classifyReply(await ask(name), []);
		if (outcome.kind === 'success') found.push({ name, value: outcome.body });
		else if (outcome.kind !== 'refused') return { failed: name };
	}
	return { facts: readFacts(found) };
}

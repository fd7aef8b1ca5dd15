import type { Call, CallKey } from '../call/types';
import { messageOf } from '../errors';
import { fingerprint, type Json } from '../json';
import { refuse, type Denial } from '../refusal';
import type { Tool } from '../registry/types';
import { bareSituation } from './bareSituation';

function isEmpty(part: Json): boolean {
	if (typeof part === 'string') return part.trim() === '';
	if (Array.isArray(part)) return part.length === 0 || part.some(isEmpty);
	return part === null || (typeof part === 'object' && Object.keys(part).length === 0);
}

/** Order 7 and order "7" are one order. */
function asText(part: Json): Json {
	if (Array.isArray(part)) return part.map(asText);
	return typeof part === 'number' ? String(part) : part;
}

function missing(reason: string): Denial {
	const message = 'This call cannot be told apart from others, so it was not run.';
	return { refusal: refuse('key_missing', message), reasons: [`key: ${reason}`] };
}

function businessKey(tool: Tool, call: Call): Json[] | Denial {
	// A key reads only the arguments and the caller, so it is the same at every gate.
	const situation = bareSituation(call);
	const parts: Json[] = [];
	for (const expression of tool.once.key) {
		try {
			parts.push(asText(expression.evaluate(situation)));
		} catch (error) {
			return missing(`${expression.source} cannot be evaluated: ${messageOf(error)}`);
		}
		if (isEmpty(parts.at(-1)!)) return missing(`${expression.source} is empty`);
	}
	return parts;
}

/** What makes two deliveries the same call. Never the provider's call id, which a retry changes. */
export function callKey(tool: Tool, call: Call): CallKey | Denial {
	const { tenant, user, request } = call.caller;
	const named = tool.once.claims && tool.once.key.length > 0;
	const parts = named ? businessKey(tool, call) : [user, call.proposalHash, request];
	if ('refusal' in parts) return parts;
	const id = fingerprint([tenant, tool.name, named, parts]);
	const lasting = named || request !== '';
	return call.testRun
		? { id: fingerprint(['test', id]), productionId: id, lasting }
		: { id, lasting };
}

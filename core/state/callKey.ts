import type { Call, CallKey } from '../model/call';
import { messageOf } from '../base/errors';
import { fingerprint, type Json } from '../base/json';
import type { Expression } from '../expression/types';
import { refuse, type RefusalWithReasons } from '../model/refusal';
import type { Tool } from '../registry/types';
import { bareInput } from '../expression/bareInput';

/** As much of a call, or of a stored claim, as its key is made from. */
export type Keyed = Pick<
	Call,
	'arguments' | 'caller' | 'facts' | 'proposalHash' | 'policy' | 'environment' | 'testRun'
>;

/** One way in which a tool's calls are, or once were, told apart. */
export interface KeyForm {
	tool: string;
	/** Empty: by user, arguments and request. */
	key: Expression[];
}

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

function missing(reason: string): RefusalWithReasons {
	const message = 'This call cannot be told apart from others, so it was not run.';
	return { refusal: refuse('key_missing', message), reasons: [`key: ${reason}`] };
}

export function formOf({ name, once }: Tool): KeyForm {
	return { tool: name, key: once.claims ? once.key : [] };
}

/** Names a call whatever its policy. Store format 1 began by keeping claims under this name. */
export function unscopedId({ tool, key }: KeyForm, call: Keyed): string | RefusalWithReasons {
	const { tenant, user, request } = call.caller;
	const ruleInput = bareInput(call);
	const parts: Json[] = key.length > 0 ? [] : [user, call.proposalHash, request];
	for (const expression of key) {
		try {
			parts.push(asText(expression.evaluate(ruleInput)));
		} catch (error) {
			return missing(`${expression.source} cannot be evaluated: ${messageOf(error)}`);
		}
		if (isEmpty(parts.at(-1)!)) return missing(`${expression.source} is empty`);
	}
	return fingerprint([tenant, tool, key.length > 0, parts]);
}

/** A named key that a test run has paid stays paid, so only a default key is the test's own. */
export function keyUnder(form: KeyForm, call: Keyed): CallKey | RefusalWithReasons {
	const unscoped = unscopedId(form, call);
	if (typeof unscoped !== 'string') return unscoped;
	const named = form.key.length > 0;
	const id = fingerprint([call.policy, call.environment, call.testRun && !named, unscoped]);
	return { id, named, lasting: named || call.caller.request !== '' };
}

/** What makes two deliveries the same call. Never the provider's call id, which a retry changes. */
export function callKey(tool: Tool, call: Keyed): CallKey | RefusalWithReasons {
	return keyUnder(formOf(tool), call);
}

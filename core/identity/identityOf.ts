import { messageOf } from '../base/errors';
import { fingerprint, type Json } from '../base/json';
import { bareInput } from '../expression/bareInput';
import type { Expression } from '../expression/types';
import type { Call, CallKey } from '../model/call';
import { refuse, type RefusalWithReasons } from '../model/refusal';
import { runsOnce, type Tool } from '../registry/types';

/** As much of a call, or of a stored claim, as its key is made from. */
export type Keyed = Pick<
	Call,
	| 'tool'
	| 'toolId'
	| 'arguments'
	| 'reads'
	| 'caller'
	| 'facts'
	| 'proposalHash'
	| 'policy'
	| 'environment'
	| 'testRun'
> & { origin: Pick<Call['origin'], 'execution' | 'input'> };

/** How soon after a call an equal one is taken for a repeat, where no ID says which it is. */
export const SOON_MS = 600_000;

export function toolIdOf({ tool, toolId }: Pick<Call, 'tool' | 'toolId'>): string {
	return toolId ?? tool;
}

/** Equal for equal calls: the arguments as proposed, and what the tool reads of the item. */
export function contentOf({ proposalHash, reads }: Pick<Call, 'proposalHash' | 'reads'>): string {
	return reads === undefined ? proposalHash : fingerprint([proposalHash, reads]);
}

export function keyOf({ once }: Tool): Expression[] {
	return once.claims ? once.key : [];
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

/** Names a call whatever its policy: by its key, or with none by its user, content and `request`. */
export function localName(
	key: Expression[],
	call: Keyed,
	request = call.caller.request,
): string | RefusalWithReasons {
	const { tenant, user } = call.caller;
	const parts: Json[] = key.length > 0 ? [] : [user, contentOf(call), request];
	for (const expression of key) {
		try {
			parts.push(asText(expression.evaluate(bareInput(call))));
		} catch (error) {
			return missing(`${expression.source} cannot be evaluated: ${messageOf(error)}`);
		}
		if (isEmpty(parts.at(-1)!)) return missing(`${expression.source} is empty`);
	}
	return fingerprint([tenant, toolIdOf(call), key.length > 0, parts]);
}

export function inPolicy({ policy, environment }: Keyed, name: string, isTest: boolean): string {
	return fingerprint([policy, environment, isTest, name]);
}

/** What stands for the request in a key. With no ID, only a tool that runs once goes by its input. */
function requestPart(tool: Tool, { caller, origin }: Keyed): string {
	if (!tool.once.claims) return caller.request;
	return caller.request || (runsOnce(tool) ? origin.input : origin.execution);
}

/**
 * The key of a call, or with no key of its own that of the first equal call in its request. It is
 * never the provider's call id, which a retry changes. A test run shares the keys that last.
 */
export function identityOf(
	tool: Tool,
	call: Keyed,
	key = keyOf(tool),
): CallKey | RefusalWithReasons {
	const name = localName(key, call, requestPart(tool, call));
	if (typeof name !== 'string') return name;
	const named = key.length > 0;
	const lasting = named || call.caller.request !== '';
	return { id: inPolicy(call, name, call.testRun && !lasting), named, lasting };
}

/** With the key of the call as it stands: an approver's edit or a fresh fact may change it. */
export function withKey(tool: Tool, call: Call): Call {
	// With no key of its own, an approved call is the one that its request was opened for.
	if (call.approvalId && call.key && !call.key.named && keyOf(tool).length === 0) return call;
	const key = identityOf(tool, call);
	return { ...call, key: 'refusal' in key ? undefined : key };
}

/** Equal calls in one request each have a key of their own. */
export function nthKey(first: string, nth: number): string {
	return nth === 0 ? first : fingerprint([first, nth]);
}

import type { GuardContext } from './guardContext';
import { fingerprint, isObject, type JsonObject } from '../base/json';
import { decryptToken, encryptToken, readToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { Call } from '../model/call';

type Sealed = Omit<Call, 'arguments'>;

function scopeOf(guard: GuardContext): string {
	return `${guard.workflowId}\n${guard.manual ? 'manual' : (guard.retriedExecutionId ?? guard.executionId)}`;
}

/** The arguments travel beside the seal, which holds their hash. It hides the caller and the facts. */
export function seal(guard: GuardContext, call: Call): string {
	const sealed = { ...call, arguments: undefined };
	return `${guard.store.kind}:${encryptToken(guard.store.secret, 'seal', scopeOf(guard), sealed)}`;
}

/** The kind of store that a seal claims to come from. Only good for an error message. */
export function claimedStore(toolCall: unknown): Store['kind'] | undefined {
	if (!isObject(toolCall) || typeof toolCall.seal !== 'string') return undefined;
	const { seal: text } = toolCall;
	return (['embedded', 'postgres'] as const).find((kind) => text.startsWith(`${kind}:`));
}

function hasHash(value: unknown, hash: string): value is JsonObject {
	try {
		return fingerprint(value) === hash;
	} catch {
		// What cannot be hashed was never sealed.
		return false;
	}
}

export type Opened = { call: Call } | { edited: Sealed } | undefined;

/** Undefined unless a gate of this workflow, execution and store made the seal. */
export function openSeal(guard: GuardContext, toolCall: unknown): Opened {
	if (!isObject(toolCall) || claimedStore(toolCall) !== guard.store.kind) return undefined;
	const token = String(toolCall.seal).slice(guard.store.kind.length + 1);
	// An execution that has waited through an upgrade holds seals that are only signed.
	const open = token.includes('.') ? readToken : decryptToken;
	let sealed: Sealed | undefined;
	for (const secret of guard.store.sealSecrets)
		sealed ??= open<Sealed>(secret, 'seal', scopeOf(guard), token);
	if (!sealed) return undefined;
	// A held call is a refused item, and those carry no arguments.
	if (sealed.stage === 'held') return { call: { ...sealed, arguments: {} } };
	const { id, tool, args } = toolCall;
	const labelled = id === sealed.id && tool === sealed.tool;
	return labelled && hasHash(args, sealed.inputHash)
		? { call: { ...sealed, arguments: args } }
		: { edited: sealed };
}

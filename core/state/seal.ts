import type { GuardContext } from './guardContext';
import { fingerprint, isObject, type JsonObject } from '../base/json';
import { decryptToken, encryptToken, readToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { Call } from '../model/call';
import { mapInSlices } from '../base/inSlices';
import { LARGE_FACT_LENGTH, SavedSeals, type Sealed } from './savedSeals';

/** Up to this many calls travel in their own seals. */
const FEW_CALLS = 8;
const TICKET = '#';
const opened = new WeakMap<GuardContext, SavedSeals>();

function scopeOf(guard: GuardContext): string {
	return `${guard.workflowId}\n${guard.manual ? 'manual' : (guard.retriedExecutionId ?? guard.executionId)}`;
}

/** The arguments travel beside the seal, which holds their hash. It hides the caller and the facts. */
export function seal(guard: GuardContext, call: Call): string {
	const sealed = { ...call, arguments: undefined };
	return `${guard.store.kind}:${encryptToken(guard.store.secret, 'seal', scopeOf(guard), sealed)}`;
}

function savedSealsOf(guard: GuardContext): SavedSeals | undefined {
	if (guard.savedSeals && !opened.has(guard))
		opened.set(guard, new SavedSeals(guard.store, scopeOf(guard), guard.savedSeals));
	return opened.get(guard);
}

/** The seals of all that leave a gate together. Those of many calls, or of large ones, are tickets. */
export async function sealAll(guard: GuardContext, calls: Call[]): Promise<Map<Call, string>> {
	const isSmall = ({ facts }: Call): boolean => JSON.stringify(facts).length < LARGE_FACT_LENGTH;
	const saved = calls.length <= FEW_CALLS && calls.every(isSmall) ? undefined : savedSealsOf(guard);
	const seals = saved
		? (await saved.put(calls)).map((ticket) => `${guard.store.kind}:${TICKET}${ticket}`)
		: await mapInSlices(calls, (call) => seal(guard, call));
	return new Map(calls.map((call, i) => [call, seals[i]]));
}

function unseal(guard: GuardContext, token: string): Sealed | undefined {
	if (token.startsWith(TICKET)) return savedSealsOf(guard)?.take(token.slice(1));
	// An execution that has waited through an upgrade holds seals that are only signed.
	const open = token.includes('.') ? readToken : decryptToken;
	let sealed: Sealed | undefined;
	for (const secret of guard.store.sealSecrets)
		sealed ??= open<Sealed>(secret, 'seal', scopeOf(guard), token);
	return sealed;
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
	const sealed = unseal(guard, String(toolCall.seal).slice(guard.store.kind.length + 1));
	if (!sealed) return undefined;
	// A held call is a refused item, and those carry no arguments.
	if (sealed.stage === 'held') return { call: { ...sealed, arguments: {} } };
	const { id, tool, args } = toolCall;
	const labelled = id === sealed.id && tool === sealed.tool;
	return labelled && hasHash(args, sealed.inputHash)
		? { call: { ...sealed, arguments: args } }
		: { edited: sealed };
}

import type { Call } from '../call/types';
import type { Turn } from '../gates/turn';
import type { Json } from '../json';
import type { Refusal } from '../refusal';
import type { Tool } from '../registry/types';

/** A result that failed a check. It stays in the store, so that no item shows it before a review. */
export interface HeldResult {
	id: string;
	call: Call;
	result: Json;
	refusal: Refusal;
}

/** Gives the call that Approval Gate takes to have the result reviewed. */
export function holdResult({ tx }: Turn, tool: Tool, held: HeldResult): Call {
	tx.put('heldResult', held.id, held, { pruneAt: tx.now + tool.approval.expiresMs });
	return { ...held.call, stage: 'held', heldId: held.id, arguments: {}, facts: {} };
}

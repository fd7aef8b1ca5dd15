import type { Call } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import type { Json } from '../base/json';
import type { Refusal } from '../model/refusal';
import type { Tool } from '../registry/types';

/** A result that failed a check. It stays in the store, so that no item shows it before a review. */
export interface HeldResult {
	id: string;
	call: Call;
	result: Json;
	refusal: Refusal;
}

declare module '../model/store' {
	interface Records {
		heldResult: HeldResult;
	}
}

/** Gives the call that Approval Gate takes to have the result reviewed. */
export function holdResult({ tx }: DecisionTransaction, tool: Tool, held: HeldResult): Call {
	tx.put('heldResult', held.id, held, { pruneAt: tx.now + tool.approval.expiresMs });
	return { ...held.call, stage: 'held', heldId: held.id, arguments: {}, facts: {} };
}

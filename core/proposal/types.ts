import type { JsonObject } from '../base/json';
import type { ReplyAddress } from '../model/call';
import type { Refusal } from '../model/refusal';

export interface SizeLimits {
	maxBytes: number;
	maxDepth: number;
	maxArrayItems: number;
}

export const DEFAULT_SIZE_LIMITS: SizeLimits = {
	maxBytes: 1_048_576,
	maxDepth: 64,
	maxArrayItems: 10_000,
};

export type Proposal =
	| { ok: true; tool: string; arguments: JsonObject; reply: ReplyAddress }
	| { ok: false; refusal: Refusal; reply: ReplyAddress };

export interface ReadProposals {
	/** In order, and never empty: input that holds no call gives one refusal. */
	proposals: Proposal[];
	/** The top-level keys of the input that held the raw proposal. */
	consumedKeys: string[];
}

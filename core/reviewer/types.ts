import type { Conversation } from '../conversation/types';

export interface ReviewerPrompt {
	system: string;
	user: string;
}

export interface Tokens {
	read: number;
	written: number;
}

/** A second chat model, as an entry reaches it. */
export interface Reviewer {
	/** The builder's rules in plain words. */
	rules: string;
	/** What it says is logged, and stops nothing. */
	watching: boolean;
	timeoutMs: number;
	/** `index` is the call's place among those that the entry gave to the chain. */
	conversation(index: number): Conversation;
	/** `tokens` is absent if the provider counts none. */
	ask(prompt: ReviewerPrompt, signal: AbortSignal): Promise<{ text: string; tokens?: Tokens }>;
	/** Whether a person is there who may overrule it. A chat's user is none, unless the builder says so. */
	canBeOverruled: boolean;
}

/** What came of one review. */
export type Opinion =
	| { verdict: 'pass' }
	| { verdict: 'sendBack'; reason: string; argument?: string }
	| { verdict: 'ask'; reason: string }
	| { verdict: 'failed'; reason: string };

/** What the log keeps of a review, beside its reason. */
export interface ReviewFigures {
	verdict: Opinion['verdict'];
	ms: number;
	tokens?: Tokens;
	/** The refusal code, if the reviewer only watched and would have stopped the call. */
	wouldHave?: string;
}

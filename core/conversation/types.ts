import type { Json } from '../base/json';

/** A call that the model made earlier, with what it got back. */
export interface PastCall {
	role: 'call';
	tool: string;
	arguments: Json;
	result: Json;
	/** Later records may hold its arguments. If absent, the registry says whether it writes. */
	wrote?: boolean;
	/** Another model wrote the result, so not even a whole field of it vouches. */
	byModel?: boolean;
}

export type Message =
	/** What the builder wrote. `filledIn` marks text into which the workflow may have put other data. */
	| { role: 'instructions'; text: string; filledIn?: boolean }
	/** What the person whom the agent works for typed. `presumed`: it is a request's body, and nobody said whose words those are. */
	| { role: 'person'; text: string; presumed?: boolean }
	/** What the workflow gave the model, such as the mail that started it. `from` names the node. */
	| { role: 'input'; from: string; value: Json; isTrigger?: boolean }
	/** An earlier reply of the model. */
	| { role: 'model'; text: string }
	| PastCall;

/** What the model was shown, oldest first. It is never stored. */
export interface Conversation {
	messages: Message[];
	/**
	 * The last prompt as one text, in which anyone may have written anything. Without it, a value
	 * that is in no message may still have been shown.
	 */
	prompt?: Prompt;
	/** The model's own answer, where nodes after it may have added to the call. */
	answer?: Json;
}

export interface Prompt {
	/** What was sent in the name of the user or the system. */
	given: string;
	/** The model's own calls, and what they answered. */
	calls: string;
	results: string;
}

export type ValueKind = 'address' | 'link' | 'account' | 'phone' | 'id';

/** Something that names a record or a place, and that a model cannot work out by itself. */
export interface Value {
	kind: ValueKind;
	/** As written, apart from an address's letter case. */
	text: string;
	/** Equal for two spellings of one value. */
	key: string;
}

/** Where a value came from. `isStored`: a call has since written it somewhere, so a record of it proves nothing. */
export type Source =
	| { origin: 'vouched' }
	/** Only from free text that no trusted person wrote. */
	| { origin: 'text'; from: string; sentence: string; isStored?: boolean }
	| { origin: 'nowhere'; isStored?: never };

/** What of a tool's result vouches: all of it, its whole fields, or nothing. */
export type Vouching = 'all' | 'fields' | 'nothing';

/** What is known of the tool that made a past call. */
export type ToolFacts = (tool: string) => { vouches: Vouching; writes: boolean } | undefined;

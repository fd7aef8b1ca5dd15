import type { Refusal } from './refusal';

export const EVERYDAY_CHECKS = ['unfilled', 'invented', 'planted', 'loop'] as const;
export type EverydayCheck = (typeof EVERYDAY_CHECKS)[number];

/** A watched check notes what it would have done, and lets the call go on. */
export const CHECK_MODES = ['on', 'watch', 'off'] as const;
export type CheckMode = (typeof CHECK_MODES)[number];
export type CheckModes = Partial<Record<EverydayCheck, CheckMode>>;

export interface Finding {
	argument: string;
	text: string;
	/** The tool keeps this argument out of messages. */
	isPrivate?: boolean;
	/** A keyed hash, by which a session knows it again. */
	key: string;
	/** It was sent back before, and the model has sent it again. */
	insisted?: boolean;
}

/** Something that was left unfilled. */
export interface Gap extends Finding {
	kind: 'mark' | 'placeholder' | 'blank';
}

/** A value that nothing vouches for. */
export interface Stray extends Finding {
	kind: 'address' | 'link' | 'account' | 'phone' | 'id';
	destination?: 'certain' | 'guessed';
	/** The free text that it came from. Absent: it is nowhere in the conversation. */
	seen?: { in: string; sentence: string };
}

/** What stands against a call after its review. There is nothing that speaks for one. */
export interface Objection {
	refusal: Refusal;
	/** If it is set, a person is asked this where there is one, in place of the refusal. */
	question?: string;
}

/**
 * What the conversation said about one call when it was proposed. It travels with the call in place
 * of the conversation, so that the call is decided alike after a wait. Most calls have none.
 */
export interface Trace {
	gaps?: Gap[];
	strays?: Stray[];
	/** Keyed hashes of the call's values. */
	forRules?: { vouched: string[]; doubted: string[]; stored: string[] };
	/** It repeats a call too often, or comes in a flood of writes. That lapses in `seconds`. */
	loop?: { kind: 'read' | 'write' | 'flood'; count: number; seconds: number };
	/** What the node says, where the registry does not. */
	modes?: CheckModes;
	objection?: Objection;
}

import type { JsonObject } from '../base/json';
import type { Subject } from './subject';
import type { DataClass } from '../model/toolKind';
import type { Trace } from '../model/trace';

/** Keyed hashes of the addresses, URLs and ids that a session has seen. Bounded. */
export interface Learned {
	/** An untrusted result has reached the model. */
	readonly tainted: boolean;
	readonly trusted: readonly string[];
	/** What was a whole field of a result. */
	readonly fields?: readonly string[];
	readonly untrusted: readonly string[];
	/** `untrusted` overflowed, so absence from it proves nothing. */
	readonly overflowed: boolean;
}

export interface GroupDenial {
	group: string;
	tool: string;
	until?: number;
	/** Absent: every policy. */
	policy?: string;
	/** The record that was denied, hashed. Absent: every record. */
	subject?: Subject;
}

export interface Tally {
	count: number;
	at: number;
	/** Keyed hashes of where the last one came from. */
	execution: string;
	request: string;
}

export interface Run extends Tally {
	tool: string;
	/** Keyed hashes. A write has no `result`, as each gives a new one. */
	call: string;
	result?: string;
	answer?: string;
}

/** What the store remembers of one conversation. */
export interface SessionMemory {
	/** Tools that ran and were confirmed. */
	called: string[];
	/** Data classes of the results that it was given. */
	read: DataClass[];
	/** Each denial that holds for the other tools of a group: until its retry time, if it has one. */
	denials: GroupDenial[];
	/** Invalid calls since the last valid one. */
	invalidTries: number;
	provenance: Learned;
	/** What the model was told to put right. */
	sentBack?: Array<{ key: string; turn: string; at: number }>;
	/** The latest calls that ran, each with how often it has run alike. */
	runs?: Run[];
	/** For each of the latest tools, its writes since `at`. */
	floods?: Array<Tally & { tool: string }>;
}

/** A session as rules see it. */
export interface SessionView {
	called: string[];
	read: DataClass[];
	/** The denials that hold for a call with these arguments. */
	denialsFor(args: JsonObject): GroupDenial[];
	/** What the conversation said about the call. */
	trace?: Trace;
	tainted: boolean;
	isTrusted(value: unknown): boolean;
	isUntrusted(value: unknown): boolean;
}

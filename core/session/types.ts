import type { JsonObject } from '../base/json';
import type { Subject } from './subject';
import type { DataClass } from '../model/toolKind';

/** Keyed hashes of the addresses, URLs and ids that a session has seen. Bounded. */
export interface Provenance {
	/** An untrusted result has reached the model. */
	readonly tainted: boolean;
	readonly trusted: readonly string[];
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
	provenance: Provenance;
}

/** A session as rules see it. */
export interface SessionView {
	called: string[];
	read: DataClass[];
	/** The denials that hold for a call with these arguments. */
	denialsFor(args: JsonObject): GroupDenial[];
	tainted: boolean;
	isTrusted(value: unknown): boolean;
	isUntrusted(value: unknown): boolean;
}

import type { Json, JsonObject } from '../base/json';

/** The record that a denied call was about: arguments by name, with their values hashed. */
export type Subject = Record<string, string>;

/** The arguments that the tool's key reads, and those that its schema requires. */
export interface SubjectHints {
	keyed: string[];
	required: string[];
}

const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function plainValue(value: Json | undefined): string | undefined {
	if (Array.isArray(value)) return value.map(plainValue).sort().join(',') || undefined;
	if (typeof value === 'number') return String(value);
	return (typeof value === 'string' && value.trim().toLowerCase()) || undefined;
}

function hashed(args: JsonObject, names: string[], hash: (text: string) => string): Subject {
	const given = names.filter((name) => plainValue(args[name]) !== undefined);
	return Object.fromEntries(given.map((name) => [plainName(name), hash(plainValue(args[name])!)]));
}

/** What the key reads, or else the first text that the tool requires. */
export function subjectNames(args: JsonObject, { keyed, required }: SubjectHints): string[] {
	const named = keyed.filter((name) => plainValue(args[name]) !== undefined);
	return named.length > 0
		? named
		: required.filter((name) => typeof args[name] === 'string').slice(0, 1);
}

export function subjectOf(
	args: JsonObject,
	hints: SubjectHints,
	hash: (text: string) => string,
): Subject {
	return hashed(args, subjectNames(args, hints), hash);
}

/** Whether a call plainly names another record: under the same argument, and this one nowhere. */
export function isAboutAnother(
	subject: Subject,
	args: JsonObject,
	hash: (text: string) => string,
): boolean {
	const all = hashed(args, Object.keys(args), hash);
	const values = Object.values(all);
	return Object.entries(subject).some(
		([name, value]) => Object.hasOwn(all, name) && !values.includes(value),
	);
}

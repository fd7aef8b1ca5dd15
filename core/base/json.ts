import canonicalize from 'canonicalize';
import { hash } from 'node:crypto';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
	[key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
	return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** RFC 8785: the same text whatever the order of keys. */
export function canonicalJson(value: unknown): string {
	try {
		return canonicalize(value) ?? 'null';
	} catch {
		// Half of a surrogate pair has no canonical form, and a result that holds one must still be hashed.
		return JSON.stringify(value);
	}
}

export function fingerprint(value: unknown): string {
	return hash('sha256', canonicalJson(value));
}

/** As `JSON.parse`, but a whole number whose digits would change is kept as text. */
export function parseKeepingDigits(text: string): Json {
	if (!/\d{16}/.test(text)) return JSON.parse(text) as Json;
	const revive = (_: string, value: unknown, { source = '' }: { source?: string } = {}): unknown =>
		typeof value === 'number' && /^-?\d+$/.test(source) && !Number.isSafeInteger(value)
			? source
			: value;
	return JSON.parse(text, revive) as Json;
}

import { hash } from 'node:crypto';
import type { RecordKind } from '../core';

const MAX_LENGTH = 256;

/**
 * A text that either database can store and index, and that no other text gives. JSON's escapes
 * cover NUL and lone surrogates, and never produce the `\#` that marks a shortened key.
 */
export function storageKey(text: string): string {
	const escaped = JSON.stringify(text).slice(1, -1);
	if (escaped.length <= MAX_LENGTH) return escaped;
	const start = JSON.stringify(text.slice(0, 64)).slice(1, -1);
	return `${start}\\#${hash('sha256', escaped)}`;
}

export function recordKey(kind: RecordKind, id: string): string {
	return `${kind}:${storageKey(id)}`;
}

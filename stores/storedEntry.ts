import type { AuditEntry } from '../core';
import { auditEntry } from '../core/operations';

const FIELDS = Object.keys(auditEntry({ event: 'validate', outcome: '' }));

/** A list of the values in their fixed order. The names would be a third of each row. */
export function storedText(entry: AuditEntry): string {
	return JSON.stringify(Object.values(auditEntry(entry)));
}

/** Formats 1 and 2 stored the names too. */
export function storedEntry(text: string): AuditEntry {
	const stored: unknown = JSON.parse(text);
	if (!Array.isArray(stored)) return stored as AuditEntry;
	const entry: Record<string, unknown> = {};
	for (const [i, field] of FIELDS.entries()) entry[field] = stored[i];
	return entry as unknown as AuditEntry;
}

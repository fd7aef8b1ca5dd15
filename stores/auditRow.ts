import type { AuditRow } from '../core';
import { auditEntry, entryText } from '../core/operations';
import type { LogRow } from './driver';
import { storageKey } from './storageKey';
import { storedEntry, storedText } from './storedEntry';

/**
 * Searches go by the stored text, the time and the trace column. So a row in which they are not
 * exactly what the store writes loses its MAC, and verification fails there.
 */
export function auditRow({ seq, time, trace, entry: text, mac }: LogRow): AuditRow {
	try {
		const entry = storedEntry(text);
		const isAsWritten =
			Number.isInteger(time) &&
			(storedText(entry) === text || entryText(entry) === text) &&
			storageKey(entry.trace_id) === trace;
		const timestamp = new Date(time).toISOString();
		return { seq, timestamp, ...auditEntry(entry), mac: isAsWritten ? mac : '' };
	} catch {
		const entry = auditEntry({ event: 'failure', outcome: 'unreadable' });
		return { seq, timestamp: '', ...entry, mac: '' };
	}
}

import type { AuditEntry, AuditHead } from '../core';
import { entryText, type Chain } from '../core/operations';
import type { LogRow, NewLogRow } from './driver';

/** The MAC covers a personal part's digest, and not its encrypted text. */
function signedText(text: string): string {
	if (!text.includes('"locked":')) return text;
	// It is written last, so the row need not be parsed.
	const at = text.lastIndexOf(',"locked":');
	if (at > 0 && /^,"locked":"[\w.-]*"\}\}$/.test(text.slice(at))) return `${text.slice(0, at)}}}`;
	const entry = JSON.parse(text) as AuditEntry;
	delete entry.details.locked;
	return entryText(entry);
}

/** Gives a row its place after `head`. One that is not genuine gets a MAC that will not verify. */
export function chainRow(
	chain: Chain,
	head: AuditHead,
	{ time, trace, entry }: NewLogRow,
	isGenuine = true,
): LogRow {
	const place = isGenuine
		? chain.next(head, new Date(time).toISOString(), signedText(entry))
		: chain.next(head, '', '');
	return { ...place, time, trace, entry };
}

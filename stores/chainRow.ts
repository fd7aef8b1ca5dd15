import type { AuditHead } from '../core';
import { entryText, type Chain } from '../core/operations';
import type { LogRow, NewLogRow } from './driver';
import { storedEntry } from './storedEntry';

/** The MAC covers a personal part's digest, and not its encrypted text. */
function signedText(text: string): string {
	const entry = storedEntry(text);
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

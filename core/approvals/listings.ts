import { fingerprint } from '../base/json';
import type { Store, Transaction } from '../model/store';
import { approvedBy, type Approval } from './approval';

/** A request's place in one list. Ids sort by time, so a page costs the same however long the list is. */
export interface Listing {
	id: string;
	approvalId: string;
	/** In lower case, for the filter. */
	text: string;
}

const LAST_MOMENT = 1e14;
const sortable = (time: number): string => String(time).padStart(15, '0');

declare module '../model/store' {
	interface Records {
		approvalListing: Listing;
	}
}

export function listName(inbox: string, person: string, which: 'open' | 'past'): string {
	return fingerprint([inbox, person, which]).slice(0, 24);
}

/** Keeps the lists of its approvers, and of whoever asked, in step with a request. */
export function saveListings(tx: Transaction, approval: Approval): void {
	const { id: approvalId, inbox, state, call, news, keepUntil, removed = [] } = approval;
	const text = [call.tool, approval.summary, call.caller.user].join(' ').toLowerCase();
	const put = (owner: string, time: number, isListed: boolean): void => {
		const id = `${owner}:${sortable(time)}:${approvalId}`;
		if (isListed)
			tx.put('approvalListing', id, { id, approvalId, text }, { owner, pruneAt: keepUntil });
		else tx.remove('approvalListing', id);
	};
	if (news) put(news.list, approval.requestedAt, news.state === 'due');
	if (!inbox) return;
	for (const person of new Set([...approval.approvers, ...removed])) {
		const stays = approval.approvers.includes(person);
		const isOpen = stays && state === 'pending';
		const hasVoted = approvedBy(approval).includes(person);
		put(listName(inbox, person, 'open'), approval.expiresAt, isOpen && !hasVoted);
		put(listName(inbox, person, 'open'), LAST_MOMENT + approval.expiresAt, isOpen && hasVoted);
		if (state === 'pending') continue;
		put(listName(inbox, person, 'past'), LAST_MOMENT - approval.requestedAt, stays);
	}
}

/** In an open list, those that only wait for others come last, and those before `now` have expired. */
export function waitsForAnswer({ id }: Listing, now: number): boolean {
	const time = Number(id.split(':')[1]);
	return time > now && time < LAST_MOMENT;
}

export async function readListings(
	store: Store,
	owner: string,
	limit: number,
	cursor?: string,
): Promise<Listing[]> {
	return await store.list({ kind: 'approvalListing', owner, cursor, limit });
}

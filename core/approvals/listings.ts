import { fingerprint } from '../base/json';
import type { RecordIndex, Store, Transaction } from '../model/store';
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

/** The requests of a messenger's users that have been decided, and that they have not been told of. */
export function chatList(channel: string): string {
	return listName('', channel, 'past');
}

type Put = (owner: string, time: number, isListed: boolean, index?: RecordIndex) => void;

function eachListing(approval: Approval, put: Put): void {
	const { inbox, state, news, background, votes, requestedAt, expiresAt, removed = [] } = approval;
	if (news) put(news.list, requestedAt, news.state !== 'told');
	if (news && background?.chat)
		put(
			chatList(background.chat.channel),
			requestedAt,
			news.state === 'due' && state !== 'pending',
		);
	if (!inbox) return;
	for (const person of new Set([...approval.approvers, ...removed])) {
		const stays = approval.approvers.includes(person);
		const isOpen = stays && state === 'pending';
		const hasVoted = approvedBy(approval).includes(person);
		const open = listName(inbox, person, 'open');
		put(open, expiresAt, isOpen && !hasVoted, { state: open });
		put(open, LAST_MOMENT + expiresAt, isOpen && hasVoted);
		if (state === 'pending') continue;
		const isTheirs = stays || votes.some(({ approver }) => approver === person);
		const { pruneAt = approval.keepUntil } = approval;
		put(listName(inbox, person, 'past'), LAST_MOMENT - requestedAt, isTheirs, { pruneAt });
	}
}

const listingId = (owner: string, time: number, { id }: Approval): string =>
	`${owner}:${sortable(time)}:${id}`;

/** Keeps the lists of its approvers, and of whoever asked, in step with a request. */
export function saveListings(tx: Transaction, approval: Approval): void {
	const { id: approvalId, call, keepUntil: pruneAt } = approval;
	const text = [call.tool, approval.summary, call.caller.user].join(' ').toLowerCase();
	eachListing(approval, (owner, time, isListed, index) => {
		const id = listingId(owner, time, approval);
		if (isListed)
			tx.put('approvalListing', id, { id, approvalId, text }, { owner, pruneAt, ...index });
		else tx.remove('approvalListing', id);
	});
}

export function removeListings(tx: Transaction, approval: Approval): void {
	eachListing(approval, (owner, time) =>
		tx.remove('approvalListing', listingId(owner, time, approval)),
	);
}

/** How many on an open list wait for its owner's answer. The store counts them by its index. */
export async function countWaiting(store: Store, owner: string, now: number): Promise<number> {
	let count = await store.count('approvalListing', owner);
	// An expiry is recorded late. Those that it has yet to take off the list come first.
	for (let cursor: string | undefined, limit = 1; ; limit = Math.min(8 * limit, 512)) {
		const first = await readListings(store, owner, limit, cursor);
		const expired = first.filter(({ id }) => Number(id.split(':')[1]) <= now);
		count -= expired.length;
		if (expired.length < limit) return Math.max(count, 0);
		cursor = expired.at(-1)!.id;
	}
}

export async function readListings(
	store: Store,
	owner: string,
	limit: number,
	cursor?: string,
): Promise<Listing[]> {
	return await store.list({ kind: 'approvalListing', owner, cursor, limit });
}

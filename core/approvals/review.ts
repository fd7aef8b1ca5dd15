import { StoreError } from '../base/errors';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { readToken, signToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { ReviewPlace } from '../state/guardContext';

/** A waiting execution's own pages. Only a visit to one of them wakes it. */
export interface WakePages {
	/** For each recipient, without the token that would let one decide. */
	urls: Array<{ approver: string; url: string }>;
	/** The place of the secret that signed their tokens. */
	secret: number;
}

/**
 * Where the execution that opened a review stands. One that `answeredFirst` told its agent that the
 * calls are pending, and waits only once all else is done.
 */
export type Waiter =
	| { state: 'none' }
	| {
			state: 'waiting';
			answeredFirst: boolean;
			pages?: WakePages;
			wokenAt?: number;
			/** The requests whose decision it has read. */
			seen?: string[];
	  }
	| { state: 'resumed'; answeredFirst: boolean };

/** The requests that one run of a gate opened, which one page shows together. */
export interface Review extends ReviewPlace {
	id: string;
	approvalIds: string[];
	/** Everyone who gets a link, as the user wrote them. An empty name stands for the shared link. */
	recipients: string[];
	/** Lower case. Empty: the link alone says who decides. */
	identityHeader: string;
	waiter: Waiter;
	/** The n8n that has its execution and its pages. An earlier release did not say. */
	instanceId?: string;
	executionId: string;
	/** How many secrets the store had retired when it was opened. None of those signs a link to it. */
	secretsRetired?: number;
	expiresAt: number;
	keepUntil: number;
	/** Nothing answers at its address any more, so new links lead to the waiting execution's own page. */
	pageIsGone?: boolean;
	workflowId?: string;
	/** For each recipient, the nodes of that workflow that named them. */
	namedOn?: Array<[person: string, nodeIds: string[]]>;
	/** An edit or a reassignment has left someone to be told. */
	needsTelling?: boolean;
}

declare module '../model/store' {
	interface Records {
		review: Review;
	}
}

/** Whether its execution runs the approved calls. If not, the inbox fires on each decision. */
export function hasWaiter({ waiter }: Review): boolean {
	return waiter.state !== 'none';
}

/** Where its links lead. Undefined: to the waiting execution's own page. */
export function addressOf({ address, pageIsGone }: Review): string | undefined {
	return pageIsGone ? undefined : address;
}

export function saveReview({ tx }: DecisionTransaction, review: Review): void {
	tx.put('review', review.id, review, { pruneAt: review.keepUntil });
}

export async function mustReadReview({ tx }: DecisionTransaction, id: string): Promise<Review> {
	const review = await tx.get('review', id);
	if (!review) throw new StoreError(`The store has lost the review ${id}`);
	return review;
}

export interface ReviewLink {
	reviewId: string;
	approver: string;
	/** Set if it opens only some of its approver's requests: their places in `approvalIds`. */
	only?: number[];
}

/** It signs the review's own fields and not the URL, so it survives any proxy. */
export function linkToken(
	store: Store,
	{ reviewId, approver, only }: ReviewLink,
	secret = store.secret,
): string {
	return signToken(secret, 'link', '', [reviewId, approver, ...(only ? [only] : [])]);
}

export function withToken(address: string, token: string): string {
	const url = new URL(address);
	url.searchParams.set('review', token);
	return url.href;
}

/** The waiting execution's own page. n8n signed it with its token, which a new secret must not change. */
export function executionLink(store: Store, review: Review, approver: string): string | undefined {
	const pages = review.waiter.state === 'waiting' ? review.waiter.pages : undefined;
	const page = pages?.urls.find((entry) => entry.approver === approver);
	const secret = pages && store.linkSecrets[pages.secret];
	return page && withToken(page.url, linkToken(store, { reviewId: review.id, approver }, secret));
}

/** `secretNumber` is the place of the secret that signed it among all that the store has had. */
export function readLinkToken(
	store: Store,
	token: unknown,
): (ReviewLink & { secretNumber: number }) | undefined {
	for (const [secretNumber, secret] of store.linkSecrets.entries()) {
		const fields = readToken<[string, string, number[]?]>(secret, 'link', '', token);
		if (fields) return { reviewId: fields[0], approver: fields[1], only: fields[2], secretNumber };
	}
	return undefined;
}

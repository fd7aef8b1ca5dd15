import { readToken, signToken } from '../keyed';
import type { Store } from '../store';

/** The requests that one run of a gate opened, which one page shows together. */
export interface Review {
	id: string;
	approvalIds: string[];
	/** Everyone who gets a link. An empty name stands for the shared link. */
	recipients: string[];
	/** Lower case. Empty: the link alone says who decides. */
	identityHeader: string;
	inbox: string;
	executionId: string;
	expiresAt: number;
	keepUntil: number;
	/** The execution that waited has read the decisions, so no link may resume it again. */
	collected: boolean;
}

export interface ReviewLink {
	reviewId: string;
	approver: string;
}

/** It signs the review's own fields and not the URL, so it survives any proxy. */
export function linkToken(store: Store, { reviewId, approver }: ReviewLink): string {
	return signToken(store.secret, 'link', '', [reviewId, approver]);
}

export function readLinkToken(store: Store, token: unknown): ReviewLink | undefined {
	const fields = readToken<[string, string]>(store.secret, 'link', '', token);
	return fields && { reviewId: fields[0], approver: fields[1] };
}

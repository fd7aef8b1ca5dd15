import { sealedTool } from '../core/state/toolOf';
import { takeTurn } from '../core/state/decisionTransaction';
import type { Guard } from '../core/state/guardContext';
import type { Tool } from '../core/registry/types';
import { applyAnswer, noticeFor } from '../core/review/applyAnswer';
import type { Approval } from '../core/approvals/approval';
import { identify, type Headers } from '../core/review/identify';
import { openRequests } from '../core/review/openRequests';
import { inboxPage } from './inboxPage';
import { messagePage } from './messagePage';
import { readAnswer } from './readAnswer';
import { reviewPage } from './reviewPage';
import { personOf } from '../core/approvals/person';
import { isAddressedTo, requestView } from '../core/approvals/requestView';
import {
	linkToken,
	mustReadReview,
	readLinkToken,
	withToken,
	type Review,
	type ReviewLink,
} from '../core/approvals/review';
import { claimWake, wakeUrl } from '../core/review/wake';

export interface PageRequest {
	/** Only `POST` decides. */
	method: string;
	query: Record<string, unknown>;
	headers: Headers;
	body: unknown;
	/** The path of the Approval Inbox that received it. Empty: the waiting execution did. */
	inbox: string;
}

export interface PageResponse {
	status: number;
	html: string;
	/** Where the browser must go next. */
	location?: string;
	/** The requests that this very POST decided, and that no execution waits for. */
	decided: string[];
	/** The waiting execution is to be woken. */
	resume: boolean;
}

export function plainPage(status: number, html: string): PageResponse {
	return { status, html, decided: [], resume: false };
}

function isServedHere(review: Review, { executionId }: Guard, { inbox }: PageRequest): boolean {
	return inbox ? review.inbox === inbox : review.waits && review.executionId === executionId;
}

/** The tool of each request that this link may decide. */
async function toolsFor(
	{ store }: Guard,
	review: Review,
	link: ReviewLink,
): Promise<Map<string, Tool>> {
	const tools = new Map<string, Tool>();
	for (const id of link.only?.map((place) => review.approvalIds[place]) ?? review.approvalIds) {
		const approval = await store.read<Approval>('approval', id);
		if (approval && isAddressedTo(approval, link.approver)) {
			tools.set(id, await sealedTool(store, approval.call));
		}
	}
	return tools;
}

/** Answers one request for a review page. */
export async function serveReview(guard: Guard, request: PageRequest): Promise<PageResponse> {
	const { store } = guard;
	const link = readLinkToken(store, request.query.review);
	const review = link && (await store.read<Review>('review', link.reviewId));
	if (!link || !review || !isServedHere(review, guard, request)) {
		const help = 'Check that it was copied whole. It may also be too old.';
		return plainPage(404, messagePage('This link does not work', help));
	}
	const known = identify(review, link, request);
	if (!known) {
		const help = 'Sign in as the approver that the link was sent to, and open the link again.';
		return plainPage(403, messagePage('This page is not for you', help));
	}

	const posted = request.method === 'POST' ? readAnswer(request.body) : undefined;
	const voter = { ...known, approver: known.approver || personOf(posted?.name ?? '') };
	const tools = await toolsFor(guard, review, link);
	const { applied, resume, onward, now } = await takeTurn(guard, async (turn) => {
		const current = await mustReadReview(turn, review.id);
		const applied = await applyAnswer(turn, current, tools, voter, posted);
		const { now } = turn.tx;
		return request.inbox
			? { applied, now, resume: false, onward: wakeUrl(current, link, applied, now) }
			: { applied, now, resume: claimWake(turn, current, applied) };
	});

	// A link opens its approver's other requests only while it is young enough to decide its own.
	const listed =
		request.inbox !== '' && link.approver !== '' && !link.only && now < review.expiresAt;
	if (listed && !posted && request.query.list !== undefined) {
		const reviews = await openRequests(store, review, link.approver, now);
		return plainPage(200, inboxPage({ approver: link.approver, reviews, now }));
	}

	const { approvals, problems, decided, late } = applied;
	const shown = approvals.filter(({ id }) => tools.has(id));
	const requests = await Promise.all(
		shown.map(async (approval) => ({
			...(await requestView(store, approval, known.approver)),
			problem: problems.get(approval.id),
		})),
	);
	const token = linkToken(store, link);
	const html = reviewPage({
		approver: known.approver || undefined,
		requests,
		notice: posted && noticeFor(applied, posted),
		together: review.waits && approvals.length > 1 && approvals.some((a) => a.state === 'pending'),
		answer: problems.size > 0 ? posted : undefined,
		inboxLink: listed ? `?review=${token}&list=open` : undefined,
		now,
	});
	if (onward) return { ...plainPage(303, html), location: withToken(onward, token) };
	const status = problems.size > 0 ? 422 : late ? 409 : 200;
	return { status, html, decided: review.waits ? [] : decided, resume };
}

import type { Approval } from '../approvals/approval';
import { personOf } from '../approvals/person';
import { isAddressedTo, requestView } from '../approvals/requestView';
import {
	linkToken,
	mustReadReview,
	readLinkToken,
	withToken,
	type Review,
	type ReviewLink,
} from '../approvals/review';
import type { InboxView, ReviewAnswer, ReviewView } from '../approvals/view';
import type { Tool } from '../registry/types';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { applyAnswer, noticeFor } from './applyAnswer';
import { identify, type Headers } from './identify';
import { openRequests } from './openRequests';
import { claimWake, wakeUrl } from './wake';

export interface VisitRequest {
	method: string;
	query: Record<string, unknown>;
	headers: Headers;
	posted?: ReviewAnswer;
	/** The path of the Approval Inbox that received it. Empty: the waiting execution did. */
	inbox: string;
}

export interface Visit {
	status: number;
	page: { title: string; help: string } | InboxView | ReviewView;
	/** Where the browser must go next. */
	location?: string;
	/** The requests that this very POST decided, and that no execution waits for. */
	decided: string[];
	/** The waiting execution is to be woken. */
	resume: boolean;
}

function plainPage(status: number, page: Visit['page']): Visit {
	return { status, page, decided: [], resume: false };
}

function isServedHere(
	review: Review,
	{ executionId }: GuardContext,
	{ inbox }: VisitRequest,
): boolean {
	return inbox ? review.inbox === inbox : review.waits && review.executionId === executionId;
}

/** The tool of each request that this link may decide. */
async function toolsFor(
	{ store }: GuardContext,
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

/** Casts the votes of one visit to a review's link, and says what the visitor is to be shown. */
export async function visitReview(guard: GuardContext, request: VisitRequest): Promise<Visit> {
	const { store } = guard;
	const link = readLinkToken(store, request.query.review);
	const review = link && (await store.read<Review>('review', link.reviewId));
	if (!link || !review || !isServedHere(review, guard, request)) {
		const help = 'Check that it was copied whole. It may also be too old.';
		return plainPage(404, { title: 'This link does not work', help });
	}
	const known = identify(review, link, request);
	if (!known) {
		const help = 'Sign in as the approver that the link was sent to, and open the link again.';
		return plainPage(403, { title: 'This page is not for you', help });
	}

	const { posted } = request;
	const voter = { ...known, approver: known.approver || personOf(posted?.name ?? '') };
	const tools = await toolsFor(guard, review, link);
	const { applied, resume, onward, now } = await inTransaction(guard, async (txn) => {
		const current = await mustReadReview(txn, review.id);
		const applied = await applyAnswer(txn, current, tools, voter, posted);
		const { now } = txn.tx;
		return request.inbox
			? { applied, now, resume: false, onward: wakeUrl(current, link, applied, now) }
			: { applied, now, resume: claimWake(txn, current, applied) };
	});

	// A link opens its approver's other requests only while it is young enough to decide its own.
	const listed =
		request.inbox !== '' && link.approver !== '' && !link.only && now < review.expiresAt;
	if (listed && !posted && request.query.list !== undefined) {
		const reviews = await openRequests(store, review, link.approver, now);
		return plainPage(200, { approver: link.approver, reviews, now });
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
	const page = {
		approver: known.approver || undefined,
		requests,
		notice: posted && noticeFor(applied, posted),
		together: review.waits && approvals.length > 1 && approvals.some((a) => a.state === 'pending'),
		answer: problems.size > 0 ? posted : undefined,
		inboxLink: listed ? `?review=${token}&list=open` : undefined,
		now,
	};
	if (onward) return { ...plainPage(303, page), location: withToken(onward, token) };
	const status = problems.size > 0 ? 422 : late ? 409 : 200;
	return { status, page, decided: review.waits ? [] : decided, resume };
}

import { sealedTool } from '../gates/toolOf';
import { takeTurn, type Turn } from '../gates/turn';
import type { Guard } from '../guard';
import type { Tool } from '../registry/types';
import type { Approval } from './approval';
import { castVote, type Voter } from './castVote';
import { mustReadApproval } from './collectDecisions';
import { openRequests } from './openRequests';
import { inboxPage } from './page/inboxPage';
import { messagePage } from './page/messagePage';
import { readAnswer } from './page/readAnswer';
import { reviewPage } from './page/reviewPage';
import { isAddressedTo, requestView } from './requestView';
import { linkToken, readLinkToken, type Review, type ReviewLink } from './review';
import type { ReviewAnswer } from './view';

export interface PageRequest {
	/** Only `POST` decides. */
	method: string;
	query: Record<string, unknown>;
	headers: Record<string, string | string[] | undefined>;
	body: unknown;
	/** The path of the Approval Inbox that received it. Empty: the waiting execution did. */
	inbox: string;
}

export interface PageResponse {
	status: number;
	html: string;
	/** The requests that this very POST decided. */
	decided: string[];
	/** Nothing is left to wait for, and the execution has not yet been told. */
	resume: boolean;
}

interface Answered {
	approvals: Approval[];
	decided: string[];
	problems: Map<string, string>;
	notice?: string;
	now: number;
}

function message(status: number, title: string, text: string): PageResponse {
	return { status, html: messagePage(title, text), decided: [], resume: false };
}

/** Who is there, as far as the link and the proxy say. Undefined if the two disagree. */
function identify(review: Review, link: ReviewLink, { headers }: PageRequest): Voter | undefined {
	if (!review.identityHeader) {
		return { approver: link.approver, identifiedBy: link.approver ? 'link' : 'typed' };
	}
	const header = headers[review.identityHeader];
	const approver = typeof header === 'string' ? header.trim().toLowerCase() : '';
	// Node joins a repeated header with commas, and then one part may be the visitor's own.
	const fits =
		approver && !approver.includes(',') && (!link.approver || link.approver === approver);
	return fits ? { approver, identifiedBy: 'header' } : undefined;
}

async function applyAnswer(
	turn: Turn,
	review: Review,
	tools: Map<string, Tool>,
	voter: Voter,
	answer: ReviewAnswer | undefined,
): Promise<Answered> {
	const answered: Answered = { approvals: [], decided: [], problems: new Map(), now: turn.tx.now };
	const choices = new Map(answer?.choices.map((choice) => [choice.id, choice]));
	for (const id of review.approvalIds) {
		const approval = await mustReadApproval(turn, id);
		answered.approvals.push(approval);
		const [choice, tool] = [choices.get(id), tools.get(id)];
		if (!choice || !tool) continue;
		if (approval.state !== 'pending') {
			answered.notice = 'Your answer was not recorded where a request had already been closed.';
			continue;
		}
		const problem = voter.approver
			? await castVote(turn, tool, approval, voter, choice)
			: 'Enter your name, so that the record shows who decided.';
		if (problem) answered.problems.set(id, problem);
		else if (approval.state !== 'pending') answered.decided.push(id);
	}
	if (answer?.choices.length === 0)
		answered.notice = 'Nothing was decided: choose Approve or Reject.';
	return answered;
}

/** The tool of each request that this link may decide. */
async function toolsFor(
	guard: Guard,
	review: Review,
	link: ReviewLink,
): Promise<Map<string, Tool>> {
	const tools = new Map<string, Tool>();
	for (const id of review.approvalIds) {
		const approval = await guard.store.read<Approval>('approval', id);
		if (approval && isAddressedTo(approval, link.approver)) {
			tools.set(id, await sealedTool(guard.store, approval.call));
		}
	}
	return tools;
}

/** Answers one request for a review page. */
export async function serveReview(guard: Guard, request: PageRequest): Promise<PageResponse> {
	const { store } = guard;
	const link = readLinkToken(store, request.query.review);
	const review = link && (await store.read<Review>('review', link.reviewId));
	const here =
		review?.inbox === request.inbox && (review.inbox || review.executionId === guard.executionId);
	if (!link || !review || !here) {
		return message(
			404,
			'This link does not work',
			'Check that it was copied whole. It may also be too old.',
		);
	}
	const known = identify(review, link, request);
	if (!known) {
		return message(
			403,
			'This page is not for you',
			'Sign in as the approver that the link was sent to.',
		);
	}

	const posted = request.method === 'POST' ? readAnswer(request.body) : undefined;
	const voter = { ...known, approver: known.approver || (posted?.name.trim().toLowerCase() ?? '') };
	const tools = await toolsFor(guard, review, link);
	const { approvals, decided, problems, notice, now } = await takeTurn(guard, (turn) =>
		applyAnswer(turn, review, tools, voter, posted),
	);

	// A link opens its approver's other requests only while it is young enough to decide its own.
	const listed = review.inbox !== '' && link.approver !== '' && now < review.expiresAt;
	if (listed && !posted && request.query.list !== undefined) {
		const reviews = await openRequests(store, review.inbox, link.approver, now);
		return {
			status: 200,
			html: inboxPage({ approver: link.approver, reviews, now }),
			decided,
			resume: false,
		};
	}
	const shown = approvals.filter(({ id }) => tools.has(id));
	const requests = await Promise.all(
		shown.map(async (approval) => ({
			...(await requestView(store, approval, known.approver)),
			problem: problems.get(approval.id),
		})),
	);
	const html = reviewPage({
		approver: known.approver || undefined,
		requests,
		notice,
		answer: problems.size > 0 ? posted : undefined,
		inboxLink: listed ? `?review=${linkToken(store, link)}&list=open` : undefined,
		now,
	});
	const closed = approvals.every(({ state }) => state !== 'pending');
	return {
		status: problems.size > 0 ? 422 : 200,
		html,
		decided,
		resume: !!posted && closed && !review.collected,
	};
}

import type { Approval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { isUnderWay } from '../approvals/outcome';
import { personOf } from '../approvals/person';
import { isAddressedTo } from '../approvals/requestView';
import {
	hasWaiter,
	mustReadReview,
	readLinkToken,
	type Review,
	type ReviewLink,
} from '../approvals/review';
import type { RequestView } from '../approvals/view';
import type { Tool } from '../registry/types';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { announce } from './announce';
import { applyAnswer, noticeFor } from './applyAnswer';
import { dropRemoved } from '../approvals/dropRemoved';
import { identify } from './identify';
import { OUTCOME_EXPECTED_MS, shownRequest } from './shownRequest';
import { BROKEN_LINK, NOT_SIGNED_IN, plainPage, type Visit, type VisitRequest } from './visit';
import { inboxToken, visitInbox } from './visitInbox';
import { claimWake, firesInbox, executionWakeUps } from '../approvals/wake';

function isServedHere(
	review: Review,
	{ executionId }: GuardContext,
	{ inbox, permanent }: VisitRequest,
): boolean {
	if (permanent) return review.address?.endsWith(`/${permanent}`) === true;
	return inbox ? review.inbox === inbox : hasWaiter(review) && review.executionId === executionId;
}

/** The tool of each request that this link may decide. */
async function toolsFor(
	guard: GuardContext,
	review: Review,
	link: ReviewLink,
): Promise<Map<string, Tool>> {
	const tools = new Map<string, Tool>();
	for (const id of link.only?.map((place) => review.approvalIds[place]) ?? review.approvalIds) {
		const stored = await guard.store.read('approval', id);
		if (!stored || !isAddressedTo(stored, link.approver)) continue;
		const approval = await dropRemoved(guard, review, stored);
		if (isAddressedTo(approval, link.approver))
			tools.set(id, await sealedTool(guard.store, approval.call));
	}
	return tools;
}

const NO_LONGER_YOURS = {
	title: 'This request is no longer yours to decide',
	help: 'It was handed to someone else, or you are no longer one of its approvers.',
};

function expectsOutcome(requests: RequestView[], now: number): boolean {
	const isAboutToEnd = ({ outcome, votes }: RequestView): boolean =>
		isUnderWay(outcome) && now - votes.at(-1)!.at < OUTCOME_EXPECTED_MS;
	return requests.some(isAboutToEnd) && requests.every(({ state }) => state !== 'pending');
}

/** Casts the votes of one visit to a review's link, and says what the visitor is to be shown. */
export async function visitReview(guard: GuardContext, request: VisitRequest): Promise<Visit> {
	const { store } = guard;
	const { inbox, query } = request;
	// A list's form comes back to the address that showed it.
	const posted = query.list === undefined ? request.posted : undefined;
	if (inbox && query.announce !== undefined) return await announce(guard, request);
	if (inbox && query.inbox !== undefined) return await visitInbox(guard, request);
	const link = readLinkToken(store, query.review);
	const review = link && (await store.read('review', link.reviewId));
	if (!link || !review || !isServedHere(review, guard, request)) return plainPage(404, BROKEN_LINK);
	if (link.secretNumber < (review.secretsRetired ?? 0)) return plainPage(404, BROKEN_LINK);
	const known = identify(review, link, request);
	if (!known) return plainPage(403, NOT_SIGNED_IN);

	const voter = { ...known, approver: known.approver || personOf(posted?.name ?? '') };
	const tools = await toolsFor(guard, review, link);
	const isExecutions = !inbox && !request.permanent;
	const canTell = hasWaiter(review) || request.notifies === true;
	const { applied, approvals, now, ...effects } = await inTransaction(guard, async (txn) => {
		const applied = await applyAnswer(txn, tools, voter, posted?.choices ?? [], canTell);
		const approvals: Approval[] = [];
		for (const id of review.approvalIds) approvals.push(await mustReadApproval(txn, id));
		const current = await mustReadReview(txn, review.id);
		const { now } = txn.tx;
		return {
			applied,
			approvals,
			now,
			decided: inbox && firesInbox(review) ? applied.decided : [],
			toTell: current.needsTelling && !hasWaiter(review) && canTell ? [review.id] : [],
			resume: isExecutions && claimWake(txn, current, approvals),
			wakeUps: isExecutions ? [] : executionWakeUps(store, current, approvals, now),
		};
	});
	if (tools.size === 0) return { ...effects, status: 403, page: NO_LONGER_YOURS };

	// An old message that turns up decides its own requests and no others. A retired secret's shows no more.
	const listed =
		inbox !== '' && link.approver !== '' && !link.only && link.secretNumber >= store.retired.length;
	const onlyPast = now >= review.expiresAt;
	const listToken = listed ? inboxToken(store, review, link.approver, onlyPast) : undefined;
	if (listToken && query.list !== undefined) {
		return await visitInbox(guard, { ...request, query: { inbox: listToken, list: query.list } });
	}

	const { problems, late } = applied;
	const requests = await Promise.all(
		approvals
			.filter(({ id }) => tools.has(id))
			.map(async (approval) => ({
				...(await shownRequest(guard, review, approval, known.approver, now)),
				...problems.get(approval.id),
			})),
	);
	const page = {
		approver: known.approver || undefined,
		requests,
		notice: posted && noticeFor(applied, posted, canTell),
		answer: posted && { ...posted, choices: posted.choices.filter(({ id }) => problems.has(id)) },
		inboxLink: listToken && !onlyPast ? `?inbox=${listToken}` : undefined,
		historyLink: listToken && `?inbox=${listToken}&list=past`,
		reload: !isExecutions && !late && expectsOutcome(requests, now),
		now,
	};
	return { ...effects, status: problems.size > 0 ? 422 : late ? 409 : 200, page };
}

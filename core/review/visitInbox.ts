import { isOpen, type Approval } from '../approvals/approval';
import { countWaiting, listName, readListings, type Listing } from '../approvals/listings';
import { isAddressedTo } from '../approvals/requestView';
import { linkToken, type Review } from '../approvals/review';
import type { Choice, InboxView } from '../approvals/view';
import { readToken, signToken } from '../base/keyed';
import type { Store } from '../model/store';
import type { Tool } from '../registry/types';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { applyAnswer } from './applyAnswer';
import type { Voter } from './castVote';
import { dropRemoved } from '../approvals/dropRemoved';
import { identify } from './identify';
import { shownRequest } from './shownRequest';
import { BROKEN_LINK, NOT_SIGNED_IN, plainPage, type Visit, type VisitRequest } from './visit';
import { firesInbox, wakeUpsFor, type WakeUp } from '../approvals/wake';

const PAGE_SIZE = 25;
/** How many listings are read at once for a filter, which may match few of them. */
const READ_AHEAD = 500;

interface Viewer {
	inbox: string;
	approver: string;
	identityHeader: string;
	onlyPast?: true;
}

/** It does not expire. It shows only what its approver is still named for. */
export function inboxToken(
	store: Store,
	{ inbox, identityHeader }: Omit<Viewer, 'approver'>,
	approver: string,
	onlyPast = false,
): string {
	return signToken(store.secret, 'link', 'inbox', {
		inbox,
		approver,
		identityHeader,
		...(onlyPast && { onlyPast }),
	} satisfies Viewer);
}

async function visibleTo(
	guard: GuardContext,
	viewer: Viewer,
	id: string,
): Promise<{ approval: Approval; review: Review } | undefined> {
	const stored = await guard.store.read('approval', id);
	if (stored?.inbox !== viewer.inbox) return undefined;
	const review = await guard.store.read('review', stored.reviewId);
	// A request that needs a sign-in is not shown on the strength of a link alone.
	if (!review || (review.identityHeader && review.identityHeader !== viewer.identityHeader))
		return undefined;
	const { approver } = viewer;
	if (!isAddressedTo(stored, approver)) {
		// What they decided before they were taken off it is theirs to see, while they are an approver.
		if (isOpen(stored) || !stored.votes.some((vote) => vote.approver === approver))
			return undefined;
		const { approvers } = await dropRemoved(guard, review, { ...stored, approvers: [approver] });
		return approvers.length > 0 ? { approval: stored, review } : undefined;
	}
	const approval = await dropRemoved(guard, review, stored);
	return isAddressedTo(approval, approver) ? { approval, review } : undefined;
}

async function* matching(
	store: Store,
	owner: string,
	filter: string,
	after?: string,
): AsyncGenerator<Listing> {
	const words = filter.toLowerCase().split(/\s+/);
	const limit = filter ? READ_AHEAD : PAGE_SIZE + 1;
	for (let cursor = after; ;) {
		const listings = await readListings(store, owner, limit, cursor);
		yield* listings.filter(({ text }) => words.every((word) => text.includes(word)));
		if (listings.length < limit) return;
		cursor = listings.at(-1)!.id;
	}
}

async function decideSelected(
	guard: GuardContext,
	viewer: Viewer,
	voter: Voter,
	choices: Choice[],
): Promise<Pick<Visit, 'decided' | 'wakeUps'> & { notice: string }> {
	const tools = new Map<string, Tool>();
	const reviews = new Map<string, Review>();
	for (const { id } of choices) {
		const found = await visibleTo(guard, viewer, id);
		if (!found) continue;
		tools.set(id, await sealedTool(guard.store, found.approval.call));
		reviews.set(id, found.review);
	}
	const { decided, problems, late } = await inTransaction(guard, (txn) =>
		applyAnswer(txn, tools, voter, choices),
	);
	const wakeUps = new Map<string, WakeUp>();
	for (const id of decided) {
		for (const wakeUp of await wakeUpsFor(guard.store, id)) wakeUps.set(wakeUp.url, wakeUp);
	}
	const notes = [
		choices.length === 0 && 'Nothing was decided: tick at least one request.',
		decided.length > 0 && `Decided: ${decided.length}. Past decisions shows what came of each.`,
		late && 'An answer of yours came too late, and was not recorded.',
		...new Set([...problems.values()].map(({ problem }) => problem)),
	].filter(Boolean);
	return {
		decided: decided.filter((id) => firesInbox(reviews.get(id)!)),
		wakeUps: [...wakeUps.values()],
		notice:
			notes.join(' ') ||
			(tools.size > 0 ? 'Your answer is recorded.' : 'Those requests are no longer yours.'),
	};
}

/** One page of an approver's open requests, the most urgent first, or of their past ones. */
export async function visitInbox(guard: GuardContext, request: VisitRequest): Promise<Visit> {
	const { store } = guard;
	const param = (name: string): string =>
		typeof request.query[name] === 'string' ? request.query[name] : '';
	const token = param('inbox');
	const viewer = readToken<Viewer>(store.secret, 'link', 'inbox', token);
	if (viewer?.inbox !== request.inbox) return plainPage(404, BROKEN_LINK);
	const voter = identify(viewer, viewer, request);
	if (!voter) return plainPage(403, NOT_SIGNED_IN);
	const { approver, onlyPast } = viewer;
	const { notice, ...effects } =
		request.posted && !onlyPast
			? await decideSelected(guard, viewer, voter, request.posted.choices)
			: { notice: undefined };

	const list = onlyPast || param('list') === 'past' ? 'past' : 'open';
	const filter = param('q').trim();
	// Deciding moves rows, so the list starts over.
	const after = (!request.posted && param('after')) || undefined;
	const now = await store.transact((tx) => tx.now);
	const owner = listName(viewer.inbox, approver, list);
	const waiting = list === 'open' ? await countWaiting(store, owner, now) : 0;
	const page: InboxView = {
		approver,
		token,
		list,
		onlyPast,
		filter,
		after,
		rows: [],
		waiting,
		notice,
		now,
	};
	let last: string | undefined;
	for await (const { id, approvalId } of matching(store, owner, filter, after)) {
		const found = await visibleTo(guard, viewer, approvalId);
		if (
			!found ||
			(list === 'open' && (found.approval.state !== 'pending' || found.approval.expiresAt <= now))
		)
			continue;
		if (page.rows.length === PAGE_SIZE) {
			page.next = last;
			break;
		}
		const opens = !onlyPast && isAddressedTo(found.approval, approver);
		const link = opens
			? `?review=${linkToken(store, { reviewId: found.review.id, approver })}`
			: undefined;
		const shown = await shownRequest(guard, found.review, found.approval, approver, now);
		page.rows.push({ link, request: shown });
		last = id;
	}
	// A list that fits on one page is counted exactly: a row may have been hidden or withdrawn.
	if (list === 'open' && !after && !filter && !page.next)
		page.waiting = page.rows.filter(({ request }) => !request.cannotDecide).length;
	return { ...plainPage(200, page), ...effects };
}

import { messageOf } from '../base/errors';
import { decideEach, DecisionTransaction, inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { cleanText } from '../text/cleanText';
import { closeApproval, saveApproval, type Approval } from './approval';
import { mustReadApproval } from './collectDecisions';
import { areEnough } from './needs';
import { distinctPeople, personOf } from './person';
import { isAddressedTo, requestView } from './requestView';
import { linkToken, mustReadReview, saveReview, type Review } from './review';
import type { RequestView } from './view';

export interface Notifier {
	/** The review page's address, with this token as its `review` parameter. */
	urlFor(token: string): string;
	/** Requests share a message only if this gives the same for them. */
	routeOf?(approvalId: string): number;
	send(about: Addressed, route: number): Promise<void>;
}

/** What one message is about. */
export interface Addressed {
	approver: string;
	url: string;
	requests: RequestView[];
}

/** Sends every message that is owed. Gives the first failure, and who was not reached for which request. */
async function sendAll(
	guard: GuardContext,
	review: Review,
	notifier: Notifier,
	isOwed: (approval: Approval, person: string) => boolean,
): Promise<{ failure?: Error; missed: Map<string, string[]> }> {
	const approvals = await decideEach(guard, review.approvalIds, mustReadApproval);
	const missed = new Map<string, string[]>();
	let failure: Error | undefined;
	for (const recipient of review.recipients) {
		const approver = personOf(recipient);
		const routes = new Map<number, number[]>();
		for (const [place, approval] of approvals.entries()) {
			if (!isAddressedTo(approval, approver) || !isOwed(approval, approver)) continue;
			const route = notifier.routeOf?.(approval.id) ?? 0;
			if (!routes.has(route)) routes.set(route, []);
			routes.get(route)!.push(place);
		}
		for (const [route, places] of routes) {
			const requests = await Promise.all(
				places.map((place) => requestView(guard.store, approvals[place], approver)),
			);
			// Messages that may go to different people must not open each other's requests.
			const only = routes.size > 1 ? places : undefined;
			const token = linkToken(guard.store, { reviewId: review.id, approver, only });
			try {
				await notifier.send({ approver: recipient, url: notifier.urlFor(token), requests }, route);
			} catch (error) {
				failure ??= removeLinks(error, [token]);
				for (const { id } of requests) missed.set(id, [...(missed.get(id) ?? []), approver]);
			}
		}
	}
	return { failure, missed };
}

/** A service may quote the message in its error, which goes to the page and to the audit log. */
function removeLinks(error: unknown, tokens: string[]): Error {
	const failure: Error & { description?: unknown } =
		error instanceof Error ? error : new Error(messageOf(error));
	for (const field of ['message', 'description', 'stack'] as const) {
		const text = failure[field];
		if (typeof text !== 'string') continue;
		failure[field] = tokens.reduce((rest, token) => rest.replaceAll(token, '[removed]'), text);
	}
	return failure;
}

/** Sends each approver their link. If too few are reached the requests are void, so a repeat asks afresh. */
export async function notifyApprovers(
	guard: GuardContext,
	review: Review,
	notifier: Notifier,
): Promise<void> {
	const { failure, missed } = await sendAll(guard, review, notifier, () => true);
	const isLost = (approval: Approval): boolean => {
		const untold = missed.get(approval.id);
		const reached = approval.approvers.filter((person) => !untold?.includes(person));
		return untold !== undefined && !areEnough(approval, reached);
	};
	const lost = await inTransaction(guard, async (txn) => {
		const approvals: Approval[] = [];
		for (const id of review.approvalIds) approvals.push(await mustReadApproval(txn, id));
		const open = approvals.filter(({ state }) => state === 'pending');
		const because =
			open.some(isLost) && `The notification failed: ${cleanText(messageOf(failure))}`;
		for (const approval of open) {
			const untold = missed.get(approval.id);
			if (because) await closeApproval(txn, approval, 'void', because);
			else
				saveApproval(txn, {
					...approval,
					delivery: approval.delivery === 'inChat' ? 'inChat' : 'sent',
					untold,
				});
			if (because || !untold) continue;
			const details = {
				approvalId: approval.id,
				approvers: untold,
				error: cleanText(messageOf(failure)),
			};
			txn.record(approval.call, approval.tool, {
				event: 'approval',
				outcome: 'not_notified',
				details,
			});
		}
		return because;
	});
	if (lost) throw failure;
}

/** Sends the messages that an edit or a reassignment has made due. One that fails stays owed. */
export async function tellNewApprovers(
	guard: GuardContext,
	reviewId: string,
	notifierFor: (review: Review) => Notifier,
): Promise<void> {
	if (!(await guard.store.read('review', reviewId))?.needsTelling) return;
	const review = await inTransaction(guard, async (txn) => {
		const current = await mustReadReview(txn, reviewId);
		saveReview(txn, { ...current, needsTelling: false });
		return current;
	});
	const tried = new Map<string, string[]>();
	const { missed } = await sendAll(
		guard,
		review,
		notifierFor(review),
		({ id, state, untold = [] }, person) => {
			tried.set(id, untold);
			return state === 'pending' && untold.includes(person);
		},
	);
	await decideEach(guard, [...tried], async (txn, [id, people]) => {
		const approval = await mustReadApproval(txn, id);
		const untold = approval.untold?.filter(
			(person) => !people.includes(person) || missed.get(id)?.includes(person),
		);
		saveApproval(txn, { ...approval, untold });
	});
}

/** Notes that these people, as written, are to be sent the request. The caller saves `approval`. */
export async function oweMessages(
	txn: DecisionTransaction,
	approval: Approval,
	names: string[],
): Promise<void> {
	if (names.length === 0) return;
	approval.untold = [...new Set([...(approval.untold ?? []), ...names.map(personOf)])];
	const review = await mustReadReview(txn, approval.reviewId);
	const recipients = distinctPeople([...review.recipients, ...names], personOf);
	saveReview(txn, { ...review, recipients, needsTelling: true });
}

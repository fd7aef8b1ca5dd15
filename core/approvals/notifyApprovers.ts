import { messageOf } from '../base/errors';
import { decideEach } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { cleanText } from '../text/cleanText';
import { closeApproval, saveApproval } from './approval';
import { mustReadApproval } from './collectDecisions';
import { personOf } from './person';
import { isAddressedTo, requestView } from './requestView';
import { linkToken, type Review } from './review';
import type { RequestView } from './view';

export interface Notifier {
	/** The review page's address, with this token as its `review` parameter. */
	urlFor(token: string): string;
	/** Requests share a message only if this gives the same for them. */
	routeOf?(approvalId: string): number;
	send(
		about: { approver: string; url: string; requests: RequestView[] },
		route: number,
	): Promise<void>;
}

/** `tokens` gathers those of the links that were handed over. */
async function sendAll(
	guard: GuardContext,
	review: Review,
	notifier: Notifier,
	tokens: string[],
): Promise<void> {
	const approvals = await decideEach(guard, review.approvalIds, mustReadApproval);
	for (const recipient of review.recipients) {
		const approver = personOf(recipient);
		const routes = new Map<number, number[]>();
		for (const [place, approval] of approvals.entries()) {
			if (!isAddressedTo(approval, approver)) continue;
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
			tokens.push(token);
			const url = notifier.urlFor(token);
			await notifier.send({ approver: recipient, url, requests }, route);
		}
	}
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

/** Sends each approver their link. If that fails the requests are void, so a repeat asks afresh. */
export async function notifyApprovers(
	guard: GuardContext,
	review: Review,
	notifier: Notifier,
): Promise<void> {
	const tokens: string[] = [];
	const sending = sendAll(guard, review, notifier, tokens).catch((error: unknown) => {
		throw removeLinks(error, tokens);
	});
	const failure = await sending.then(
		() => undefined,
		(error: unknown) => `The notification failed: ${cleanText(messageOf(error))}`,
	);
	await decideEach(guard, review.approvalIds, async (txn, id) => {
		const approval = await mustReadApproval(txn, id);
		if (approval.state !== 'pending') return;
		if (failure) await closeApproval(txn, approval, 'void', failure);
		else saveApproval(txn, { ...approval, notified: true });
	});
	await sending;
}

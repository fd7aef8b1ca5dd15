import { messageOf } from '../errors';
import { decideEach } from '../gates/turn';
import type { Guard } from '../guard';
import { cleanText } from '../result/cleanText';
import { closeApproval, saveApproval } from './approval';
import { mustReadApproval } from './collectDecisions';
import { notification } from './notification';
import { personOf } from './person';
import { isAddressedTo, requestView } from './requestView';
import { linkToken, type Review } from './review';
import type { Notification } from './view';

export interface Notifier {
	/** The review page's address, with this token as its `review` parameter. */
	urlFor(token: string): string;
	send(message: Notification): Promise<void>;
}

async function sendAll(guard: Guard, review: Review, notifier: Notifier): Promise<void> {
	const approvals = await decideEach(guard, review.approvalIds, mustReadApproval);
	for (const recipient of review.recipients) {
		const approver = personOf(recipient);
		const own = approvals.filter((approval) => isAddressedTo(approval, approver));
		const requests = await Promise.all(own.map((each) => requestView(guard.store, each, approver)));
		const url = notifier.urlFor(linkToken(guard.store, { reviewId: review.id, approver }));
		await notifier.send(notification({ approver: recipient, url, requests }));
	}
}

/** A service may quote the message in its error, which goes to the page and to the audit log. */
function removeLinks(error: unknown, { store }: Guard, review: Review): Error {
	const failure: Error & { description?: unknown } =
		error instanceof Error ? error : new Error(messageOf(error));
	const tokens = review.recipients.map((recipient) =>
		linkToken(store, { reviewId: review.id, approver: personOf(recipient) }),
	);
	for (const field of ['message', 'description', 'stack'] as const) {
		const text = failure[field];
		if (typeof text !== 'string') continue;
		failure[field] = tokens.reduce((rest, token) => rest.replaceAll(token, '[removed]'), text);
	}
	return failure;
}

/** Sends each approver their link. If that fails the requests are void, so a repeat asks afresh. */
export async function notifyApprovers(
	guard: Guard,
	review: Review,
	notifier: Notifier,
): Promise<void> {
	const sending = sendAll(guard, review, notifier).catch((error: unknown) => {
		throw removeLinks(error, guard, review);
	});
	const failure = await sending.then(
		() => undefined,
		(error: unknown) => `The notification failed: ${cleanText(messageOf(error))}`,
	);
	await decideEach(guard, review.approvalIds, async (turn, id) => {
		const approval = await mustReadApproval(turn, id);
		if (approval.state !== 'pending') return;
		if (failure) await closeApproval(turn, approval, 'void', failure);
		else saveApproval(turn, { ...approval, notified: true });
	});
	await sending;
}

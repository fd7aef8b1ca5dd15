import { notifyApprovers } from '../../core/approvals/notifyApprovers';
import type { Call, Refused } from '../../core/model/call';
import { ConfigurationError } from '../../core/base/errors';
import { onAdmitted } from '../../core/steps/admit';
import {
	needsPerson,
	requestApprovals,
	type ApprovalSettings,
	type Requested,
} from '../../core/steps/requestApprovals';
import type { Guard } from '../../core/state/guardContext';
import { toList } from '../../core/base/list';
import { attachedForItem } from './internals/attachedForItem';
import { notifyItems } from './notifyItems';
import type { NodeContext } from './openGuard';
import { inboxUrl, waitingUrl } from './reviewLinks';
import { notificationSender, type Invocable } from './sendNotification';

/** A lookup that found nobody must not turn named approvers into a link that anyone may use. */
function approversOf(context: NodeContext, index: number): string[] {
	const approvers = toList(context.getNodeParameter('approvers', index, ''));
	const typed = context.getNodeParameter('approvers', index, '', { rawExpressions: true });
	if (approvers.length > 0 || !String(typed).includes('{{')) return approvers;
	throw new ConfigurationError(
		'The expression under Approvers names nobody',
		'Have it give at least one name for every call, or clear the field to use one shared link.',
	);
}

/** Opens a request for each call that needs one, and tells its approvers. */
export async function askApprovers(
	context: NodeContext,
	guard: Guard,
	settings: ApprovalSettings,
	entries: Array<Call | Refused>,
	itemIndexes: number[],
	connected?: () => Promise<Invocable[]>,
): Promise<Requested> {
	let review: Requested['review'];
	const answers = await onAdmitted(entries, async (admitted) => {
		const asking = admitted.map(({ call, index }) => ({
			call,
			approvers: needsPerson(call) ? approversOf(context, itemIndexes[index]) : [],
		}));
		const requested = await requestApprovals(guard, settings, asking);
		review = requested.review;
		return requested.answers;
	});
	if (review) {
		const { inbox } = settings;
		const items = new Map(
			answers.flatMap((answer, i) =>
				answer.status === 'waiting' ? [[answer.approvalId, itemIndexes[i]] as const] : [],
			),
		);
		const itemLike = connected ? (): number => 0 : notifyItems(context);
		await notifyApprovers(guard, review, {
			urlFor: (token) => (inbox ? inboxUrl(context, inbox, token) : waitingUrl(context, token)),
			routeOf: (approvalId) => itemLike(items.get(approvalId)!),
			async send(message, item) {
				const attached = async (): Promise<Invocable[]> =>
					(await attachedForItem(context, item)) as Invocable[];
				// Made only now, so that a sender which cannot be set up voids the requests like any other failure.
				const send = await notificationSender(context, connected ?? attached);
				await send(message);
			},
		});
	}
	return { answers, review };
}

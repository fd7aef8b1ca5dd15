import {
	ConfigurationError,
	requestApprovals,
	toList,
	type ApprovalSettings,
	type GuardContext,
	type Host,
	type Placed,
	type Requested,
} from '../../core';
import { notifyApprovers } from '../../core/review';
import { isGuardNode } from '../../core/workflow';
import { notification } from '../../pages/notification';
import { attachedForItem } from './internals/attachedForItem';
import { notifyItems } from './notifyItems';
import type { NodeContext } from './openGuard';
import { inboxUrl, waitingUrl } from './reviewLinks';
import { notifiers, sendNotification, type Invocable } from './sendNotification';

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

/** The part of a host that opens requests and tells their approvers. `itemOf` gives a call's input item. */
export function askingHost(
	context: NodeContext,
	guard: GuardContext,
	settings: ApprovalSettings,
	itemOf: (index: number) => number,
	attached?: (item: number) => Invocable[],
): Host {
	const { inbox } = settings;
	async function ask(calls: Placed[]): Promise<Requested> {
		const asking = calls.map(({ call, index }) => ({
			call,
			approvers: approversOf(context, itemOf(index)),
		}));
		const { answers, review } = await requestApprovals(guard, settings, asking);
		if (!review) return { answers };
		const ids = answers.map((answer) => answer.status === 'waiting' && answer.approvalId);
		const items = new Map(ids.map((id, i) => [id, itemOf(calls[i].index)]));
		const itemLike = isGuardNode(context.getNode(), 'guardTools')
			? (): number => 0
			: notifyItems(context);
		await notifyApprovers(guard, review, {
			urlFor: (token) => (inbox ? inboxUrl(context, inbox, token) : waitingUrl(context, token)),
			routeOf: (approvalId) => itemLike(items.get(approvalId)!),
			// The notifiers are set up only now, so that one which cannot be voids the requests too.
			async send(about, item) {
				const hasInput = context.getNodeParameter('notifyWith', 0) !== 'workflow';
				const nodes =
					attached?.(item) ?? ((hasInput ? await attachedForItem(context, item) : []) as Invocable[]);
				await sendNotification(notifiers(context, nodes), notification(about));
			},
		});
		return { answers, review };
	}
	return { ask, waitingUrl: (token) => waitingUrl(context, token) };
}

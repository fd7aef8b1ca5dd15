import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { collectDecisions, currentAnswers } from '../../core/approval/collectDecisions';
import { notifyApprovers } from '../../core/approval/notifyApprovers';
import type { Answer } from '../../core/call/types';
import { onAdmitted } from '../../core/gates/admit';
import { requestApprovals, type Requested } from '../../core/gates/requestApprovals';
import type { Guard } from '../../core/guard';
import { toList } from '../../core/list';
import { admitInput } from '../shared/admitInput';
import { prepareWait } from '../shared/internals/waitAndRunAgain';
import { openGuard } from '../shared/openGuard';
import { perItem } from '../shared/perItem';
import { inboxPath, inboxUrl, waitingUrl } from '../shared/reviewLinks';
import { itemByItem, REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { notificationSender } from '../shared/sendNotification';

/** What the node keeps across a wait. n8n saves it with the execution. */
interface Parked {
	reviewId: string;
	answers: Requested['answers'];
}

async function ask(context: IExecuteFunctions, guard: Guard, inbox: string): Promise<Requested> {
	const identityHeader = context.getNodeParameter('options.identityHeader', 0, '') as string;
	const approversOf = perItem(context, ['approvers'], (index) =>
		toList(context.getNodeParameter('approvers', index, '')),
	);
	let review: Requested['review'];
	const answers = await onAdmitted(
		await admitInput(context, guard, 'approval'),
		async (admitted) => {
			const asking = admitted.map(({ call, index }) => ({ call, approvers: approversOf(index) }));
			const requested = await requestApprovals(guard, { inbox, identityHeader }, asking);
			review = requested.review;
			return requested.answers;
		},
	);
	if (review) {
		let send: ReturnType<typeof notificationSender> | undefined;
		await notifyApprovers(guard, review, {
			urlFor: (token) => (inbox ? inboxUrl(context, inbox, token) : waitingUrl(context, token)),
			send: async (message) => await (await (send ??= notificationSender(context)))(message),
		});
	}
	return { answers, review };
}

/** The answers, or nothing if the execution now waits. */
async function decide(
	context: IExecuteFunctions,
	guard: Guard,
	woken?: Parked,
): Promise<Answer[] | undefined> {
	if (context.getNodeParameter('mode', 0) === 'inbox') {
		const { answers } = await ask(
			context,
			guard,
			inboxPath(context.getNodeParameter('inboxPath', 0)),
		);
		return await currentAnswers(guard, answers);
	}
	const waitUntil = prepareWait(context);
	let parked = woken;
	if (!parked) {
		const { answers, review } = await ask(context, guard, '');
		if (!review) return await currentAnswers(guard, answers);
		parked = { reviewId: review.id, answers };
	}
	const decided = await collectDecisions(guard, parked.reviewId, parked.answers);
	if (Array.isArray(decided)) return decided;
	context.getContext('node').parked = parked;
	await waitUntil(decided);
	return undefined;
}

export async function gate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const items = context.getInputData();
	// Taken before anything can fail, so that it is never mistaken for another branch's.
	const woken: Parked | undefined = context.getContext('node').parked;
	delete context.getContext('node').parked;
	const guard = await openGuard(context);
	const answers = await decide(context, guard, woken);
	return answers
		? routeAnswers(context, guard, itemByItem(items, answers), REFUSED_OR_NOT)
		: [[], []];
}

import {
	ConfigurationError,
	messageOf,
	redactText,
	requestApprovals,
	toList,
	type ApprovalSettings,
	type Asker,
	type Asking,
	type GuardContext,
	type Paused,
} from '../../core';
import {
	addressOf,
	notifyApprovers,
	tellNewApprovers,
	withToken,
	type Background,
	type Notifier,
	type Review,
} from '../../core/review';
import { isGuardNode, messengerChat, typedMessage, writtenText } from '../../n8n';
import { notification } from '../../pages/notification';
import { firstCharacters } from '../../pages/visibleText';
import {
	attachedForItem,
	hasPermanentPage,
	permanentPath,
	nodeAtPath,
	runData,
	triggerItems,
} from '../internals';
import { readWording } from './fields/wording';
import { nodesNaming } from './namedPeople';
import { notifyItems } from './notifyItems';
import { notifyNodes, notifyStyle, sendsToOnePlace } from './notifyNodes';
import type { NodeContext } from './openGuard';
import { checkPublicAddress, inboxAddress, inboxProblem, waitingUrl } from './reviewLinks';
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

function chosenBy(context: NodeContext): Asking['chosenBy'] {
	const typed = String(context.getNodeParameter('approvers', 0, '', { rawExpressions: true }));
	if (!typed.includes('{{')) return undefined;
	// Any expression may stem from the amount, by way of an earlier node.
	return /\bargs\b/.test(typed) && !/\bargs\.[\w.]+\s*[<>]/.test(typed) ? 'arguments' : 'amounts';
}

const MESSAGE_LENGTH = 2000;

function messageBehind(context: NodeContext, item: number, settings: ApprovalSettings): Background {
	const triggers = triggerItems(context)(context.getInputData().slice(item, item + 1));
	const written = writtenText(triggers);
	const message = written && firstCharacters(redactText(written), MESSAGE_LENGTH);
	if (!settings.agentNode) return { message };
	const typed = typedMessage(triggers);
	const chat = settings.byUser ? undefined : messengerChat(triggers);
	return {
		message,
		typed: typed === message ? undefined : typed,
		chat: chat && { ...chat, wording: readWording(context) },
	};
}

/** A node that waits has pages of its own, so it can do without an inbox that is not there. */
async function withLivePage(
	context: NodeContext,
	guard: GuardContext,
	settings: ApprovalSettings,
): Promise<ApprovalSettings> {
	if (settings.byUser || settings.nobodyToTell) return settings;
	checkPublicAddress(context);
	if (settings.inbox) {
		const problem = await inboxProblem(guard, settings.inbox);
		const inboxNode = (await nodeAtPath(settings.inbox))?.place;
		if (!problem) return { ...settings, inboxNode, address: inboxAddress(context, settings.inbox) };
		if (!settings.waits) throw problem;
	}
	// A proxy that vouches for a header was set up for the execution's link, and may not cover another.
	const lasts = !settings.identityHeader && (await hasPermanentPage(context));
	const address = lasts ? inboxAddress(context, permanentPath(context)) : undefined;
	return { ...settings, inbox: '', address };
}

/** A Code or MCP tool returns its error as if it were a result, and logs it as an error. */
async function connectedNotifiers(context: NodeContext, item: number): Promise<Invocable[]> {
	if (context.getNodeParameter('notifyWith', 0) === 'workflow') return [];
	const errors = (): unknown[] =>
		notifyNodes(context).flatMap(({ name, retryOnFail }) =>
			retryOnFail
				? []
				: (runData(context)?.resultData.runData[name] ?? []).flatMap(({ error }) => error ?? []),
		);
	const supplied = (await attachedForItem(context, item)) as Array<
		Invocable & { tools?: Invocable[] }
	>;
	return supplied
		.filter(Boolean)
		.flatMap((one) => one.tools ?? one)
		.map((tool) => ({
			schema: tool.schema,
			async invoke(message): Promise<void> {
				const earlier = errors();
				await tool.invoke(message);
				const failure = errors().find((error) => !earlier.includes(error));
				if (failure) throw new Error(messageOf(failure));
			},
		}));
}

/** Opens requests and tells their approvers. `itemOf` gives a call's input item. */
export function askerFor(
	context: NodeContext,
	guard: GuardContext,
	settings: ApprovalSettings,
	itemOf: (index: number) => number,
	attached?: (item: number) => Invocable[],
): Asker {
	/** `items` has the input item of each request. */
	function notifier(review: Review, items: Map<string, number>): Notifier {
		const address = addressOf(review);
		const { impersonal, oneByOne } = notifyStyle(context);
		const itemLike = isGuardNode(context.getNode(), 'guardTools')
			? (): number => 0
			: notifyItems(context);
		const places = new Map([...items.keys()].map((id, place) => [id, place]));
		const posted = new Set<string>();
		return {
			urlFor: (token) => (address ? withToken(address, token) : waitingUrl(context, token)),
			routeOf: (id) => (oneByOne ? (places.get(id) ?? 0) : itemLike(items.get(id) ?? 0)),
			// The notifiers are set up only now, so that one which cannot be voids the requests too.
			async send(about) {
				const [{ id }] = about.requests;
				if (impersonal && posted.has(id)) return;
				const item = itemLike(items.get(id) ?? 0);
				const nodes = attached?.(item) ?? (await connectedNotifiers(context, item));
				await sendNotification(notifiers(context, nodes), notification(about, guard.timeZone));
				posted.add(id);
			},
		};
	}

	const itemsOf = (
		answers: Paused['answers'],
		indexOf: (i: number) => number,
	): Map<string, number> =>
		new Map(
			answers.flatMap((answer, i) =>
				answer.status === 'waiting' ? [[answer.approvalId, itemOf(indexOf(i))]] : [],
			),
		);

	return {
		async ask(calls) {
			const asking = calls.map(({ call, index, records }): Asking => ({
				call,
				approvers: approversOf(context, itemOf(index)),
				chosenBy: chosenBy(context),
				background: { records, ...messageBehind(context, itemOf(index), settings) },
			}));
			const { answers, review } = await requestApprovals(
				guard,
				{
					...(await withLivePage(context, guard, settings)),
					oneChannel: await sendsToOnePlace(context),
					nodesNaming: (person) => nodesNaming(context, person),
				},
				asking,
			);
			if (review)
				await notifyApprovers(
					guard,
					review,
					notifier(
						review,
						itemsOf(answers, (i) => calls[i].index),
					),
				);
			return { answers, review };
		},
		tell: (reviewId, answers) =>
			tellNewApprovers(guard, reviewId, (review) =>
				notifier(
					review,
					itemsOf(answers, (i) => i),
				),
			),
		waitingUrl: (token) => waitingUrl(context, token),
	};
}

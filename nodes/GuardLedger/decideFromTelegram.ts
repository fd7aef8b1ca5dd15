import type { INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { awaitOutcome, pressButton } from '../../core/review';
import { telegramFields } from '../../pages/buttonMessage';
import { inert } from '../../pages/inertText';
import { triggerItems } from '../internals';
import { asItems, type Request } from './operation';

interface CallbackQuery {
	id: string;
	data?: string;
	from?: { id: number };
	message?: { message_id: number; chat: { id: number } };
}

/** Telegram shows a spinner on the button until it is answered. */
const OUTCOME_WAIT_MS = 4000;
const MAX_ANSWER_LENGTH = 199;

/**
 * The press is read from Telegram Trigger's own item, which has checked Telegram's secret token.
 * Any other update gives no item, so the trigger can serve a chat as well.
 */
export async function decideFromTelegram({
	context,
	guard,
	index,
}: Request): Promise<INodeExecutionData[]> {
	const [triggered] = triggerItems(context)([{ json: {}, pairedItem: { item: index } }]);
	// Version 1 of that node checks no token.
	if (
		!triggered?.node.type.endsWith('.telegramTrigger') ||
		(triggered.node.typeVersion ?? 1) <= 1
	) {
		throw new ConfigurationError(
			'Only a Telegram Trigger can say who pressed a button',
			'Connect this node to one of version 1.1 or later, and add Callback Query to its Trigger On.',
		);
	}
	const query = (triggered.json as { callback_query?: CallbackQuery }).callback_query;
	if (!query?.from || !query.data?.startsWith('guard:')) return [];
	const { reply, request, wakeUps } = await pressButton(guard, {
		service: 'telegram',
		data: query.data,
		names: [String(query.from.id)],
	});
	await guard.wake?.(wakeUps);
	const ended = request && (await awaitOutcome(guard.store, request.id, OUTCOME_WAIT_MS));
	return asItems({
		queryId: query.id,
		answer: inert(reply, MAX_ANSWER_LENGTH),
		chatId: query.message?.chat.id,
		messageId: query.message?.message_id,
		closed: ended !== undefined && ended.state !== 'pending',
		...(ended && telegramFields(ended, Date.now(), guard.timeZone)),
	});
}

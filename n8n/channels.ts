import type { GraphNode } from './graph';

/** Where a trigger's item says who wrote what. Of several paths, the first with a value counts. */
export interface Channel {
	name: string;
	sender: string[];
	/** The trigger's own ID for the message, which a redelivery has too. */
	id?: string[];
	/** The chat or thread that it was written in. Absent: each sender has one. */
	thread?: string[];
	/** What the sender typed. A mail or a request body may hold anyone's words, so those have none. */
	message?: string[];
	/** The parts of the item that a redelivery repeats. Absent: all but `volatile`. */
	content?: string[];
	volatile?: string[];
}

const under = (parents: string[], path: string): string[] =>
	parents.map((parent) => `${parent}.${path}`);

const CHAT: Channel = { name: 'chat', sender: ['sessionId'], message: ['chatInput'] };
const MAIL: Channel = {
	name: 'mail',
	sender: ['from.value.0.address', 'from.emailAddress.address', 'from', 'From'],
	id: ['id', 'messageId', 'metadata.message-id'],
	thread: ['threadId', 'conversationId'],
};
const TELEGRAM_UPDATES = [
	...['message', 'edited_message', 'business_message', 'channel_post', 'edited_channel_post'],
	...['callback_query', 'inline_query', 'pre_checkout_query', 'shipping_query'],
];
/** The IETF's header with its older spelling, and that of Standard Webhooks with Svix's. */
const DELIVERY_HEADERS = ['idempotency-key', 'x-idempotency-key', 'webhook-id', 'svix-id'];

/** By node name. Execute Workflow Trigger names no sender, as a model may have written its item. */
const CHANNELS: Record<string, Channel> = {
	chatTrigger: CHAT,
	manualChatTrigger: CHAT,
	mcpTrigger: { name: 'mcp', sender: ['sessionId'], content: [] },
	webhook: {
		name: 'chat',
		sender: [
			...under(['body', 'query'], 'sessionId'),
			...under(['body', 'query'], 'session_id'),
			...['body.chatId', 'body.chat_id', 'body.conversationId', 'body.conversation_id'],
		],
		id: DELIVERY_HEADERS.map((header) => `headers.${header}`),
		content: ['body', 'query', 'params', 'headers.authorization'],
	},
	formTrigger: { name: 'form', sender: [], volatile: ['submittedAt'] },
	executeWorkflowTrigger: { name: 'workflow', sender: [] },
	telegramTrigger: {
		name: 'telegram',
		sender: [...under(TELEGRAM_UPDATES, 'from.id'), ...under(TELEGRAM_UPDATES, 'chat.id')],
		id: ['update_id'],
		thread: under([...TELEGRAM_UPDATES, 'callback_query.message'], 'chat.id'),
		message: ['message.text', 'edited_message.text'],
	},
	slackTrigger: {
		name: 'slack',
		sender: ['user', 'user.id', 'message.user', 'bot_id'],
		id: ['event_ts', 'ts'],
		thread: ['channel'],
		message: ['text'],
	},
	whatsAppTrigger: {
		name: 'whatsapp',
		sender: ['messages.0.from', 'messages.0.from_user_id'],
		id: ['messages.0.id'],
		message: ['messages.0.text.body'],
	},
	wahaTrigger: { name: 'whatsapp', sender: ['payload.from'], id: ['payload.id'] },
	twilioTrigger: {
		name: 'phone',
		sender: ['data.from', 'From'],
		id: ['data.messageSid', 'MessageSid', 'id'],
	},
	microsoftTeamsTrigger: { name: 'teams', sender: ['from.user.id'], id: ['id'] },
	facebookTrigger: {
		name: 'messenger',
		sender: ['messaging.0.sender.id'],
		id: ['messaging.0.message.mid'],
	},
	discordTrigger: {
		name: 'discord',
		sender: ['authorId', 'author.id'],
		id: ['id'],
		thread: ['channelId'],
	},
	gmailTrigger: MAIL,
	microsoftOutlookTrigger: MAIL,
	emailReadImap: MAIL,
	githubTrigger: {
		name: 'github',
		sender: ['body.sender.id'],
		id: ['headers.x-github-delivery'],
		content: ['body'],
	},
	stripeTrigger: { name: 'stripe', sender: [], id: ['id'] },
};

export const MESSENGERS = 'telegram slack whatsapp phone teams messenger discord'.split(' ');

export function channelOf({ type }: GraphNode): Channel | undefined {
	const name = type.slice(type.lastIndexOf('.') + 1);
	return Object.hasOwn(CHANNELS, name) ? CHANNELS[name] : undefined;
}

/** n8n's own chat, which delivers each message once and gives it no ID. */
export const isChat = (channel?: Channel): boolean => channel === CHAT;

import { defaultUser, fingerprint, isObject, valueAt, type CallerFields, type Json } from '../core';
import type { GraphNode } from './graph';

/** One item as a trigger gave it. */
export interface Triggered {
	node: GraphNode;
	json: Json;
}

/** Where a trigger's item says who wrote. The first path with a value counts. */
interface Channel {
	name: string;
	sender: string[];
	/** What the sender typed. A mail or a request body may hold anyone's words, so those have none. */
	message?: string[];
}

interface Origin {
	channel?: string;
	sender?: string;
	session?: string;
}

const MAX_READABLE_LENGTH = 254;
const SESSIONS = ['chat', 'mcp'];
const MESSENGERS = ['telegram', 'slack', 'whatsapp', 'phone', 'teams', 'messenger', 'discord'];

const under = (parents: string[], path: string): string[] =>
	parents.map((parent) => `${parent}.${path}`);

const CHAT: Channel = { name: 'chat', sender: ['sessionId'], message: ['chatInput'] };
const MAIL_SENDER = ['from.value.0.address', 'from.emailAddress.address', 'from', 'From'];
const TELEGRAM_UPDATES = [
	...['message', 'edited_message', 'business_message', 'channel_post', 'edited_channel_post'],
	...['callback_query', 'inline_query', 'pre_checkout_query', 'shipping_query'],
];

/** By node name. Execute Workflow Trigger is not here, as a model may have written its item. */
const CHANNELS: Record<string, Channel> = {
	chatTrigger: CHAT,
	manualChatTrigger: CHAT,
	mcpTrigger: { name: 'mcp', sender: ['sessionId'] },
	webhook: {
		name: 'chat',
		sender: [
			...under(['body', 'query'], 'sessionId'),
			...under(['body', 'query'], 'session_id'),
			...['body.chatId', 'body.chat_id', 'body.conversationId', 'body.conversation_id'],
		],
	},
	formTrigger: { name: 'form', sender: [] },
	telegramTrigger: {
		name: 'telegram',
		sender: [...under(TELEGRAM_UPDATES, 'from.id'), ...under(TELEGRAM_UPDATES, 'chat.id')],
		message: ['message.text', 'edited_message.text'],
	},
	slackTrigger: {
		name: 'slack',
		sender: ['user', 'user.id', 'message.user', 'bot_id'],
		message: ['text'],
	},
	whatsAppTrigger: {
		name: 'whatsapp',
		sender: ['messages.0.from'],
		message: ['messages.0.text.body'],
	},
	wahaTrigger: { name: 'whatsapp', sender: ['payload.from'] },
	twilioTrigger: { name: 'phone', sender: ['data.from', 'From'] },
	microsoftTeamsTrigger: { name: 'teams', sender: ['from.user.id'] },
	facebookTrigger: { name: 'messenger', sender: ['messaging.0.sender.id'] },
	discordTrigger: { name: 'discord', sender: ['authorId', 'author.id'] },
	gmailTrigger: { name: 'mail', sender: MAIL_SENDER },
	microsoftOutlookTrigger: { name: 'mail', sender: MAIL_SENDER },
	emailReadImap: { name: 'mail', sender: MAIL_SENDER },
	githubTrigger: { name: 'github', sender: ['body.sender.id'] },
};

/** Only with this authentication does n8n write the field itself. Otherwise a visitor could send it. */
const SIGNED_IN: Record<string, Channel> = {
	n8nUserAuth: { name: 'n8n', sender: ['user.id'] },
	n8nOAuth2: { name: 'n8n', sender: ['user.id'] },
	jwtAuth: { name: 'token', sender: ['jwtPayload.sub'] },
};

function channelOf({ type }: GraphNode): Channel | undefined {
	const name = type.slice(type.lastIndexOf('.') + 1);
	return Object.hasOwn(CHANNELS, name) ? CHANNELS[name] : undefined;
}

export function namesSenders(node: GraphNode): boolean {
	return channelOf(node) !== undefined;
}

function idAt(json: Json, paths: string[]): string | undefined {
	const text = (path: string): string => {
		const value = valueAt(json, path.split('.'));
		return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
	};
	return paths.map(text).find(Boolean);
}

const hashed = (value: unknown): string => fingerprint(value).slice(0, 24);

function readable(id: string): string {
	return id.length <= MAX_READABLE_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(id) ? id : hashed(id);
}

function senderId(channel: string, id: string): string {
	// A session's ID lets its holder use the session, so it stays out of the log.
	if (SESSIONS.includes(channel)) return hashed(id);
	// The last address counts: a display name may hold another.
	if (channel === 'mail') return readable((/<([^<>]+)>$/.exec(id)?.[1] ?? id).toLowerCase());
	return readable(id);
}

function originOf({ node, json }: Triggered): Origin {
	const channel = channelOf(node);
	if (!channel || !isObject(json)) return {};
	const opened = SESSIONS.includes(channel.name) && idAt(json, channel.sender);
	const session = opened ? `${channel.name}-${hashed(opened)}` : undefined;
	const authentication = String(node.parameters?.authentication);
	const signedIn = Object.hasOwn(SIGNED_IN, authentication) ? [SIGNED_IN[authentication]] : [];
	for (const { name, sender: paths } of [...signedIn, channel]) {
		const id = idAt(json, paths);
		if (id) return { channel: name, sender: senderId(name, id), session };
	}
	return {};
}

/**
 * The caller of a workflow that maps none, from the trigger's items that a call stems from.
 * Several senders whose items were put together are one caller, and none of them alone.
 * A message's ID is no Request ID: "try again" in the next message must be known as the same call.
 */
export function senderFields(workflowId: string, items: Triggered[]): CallerFields {
	const origins = items.map(originOf);
	const senders = [...new Set(origins.map(({ channel, sender }) => `${channel}:${sender}`))].sort();
	const [{ channel = '', sender: id = '', session = '' } = {}] = origins;
	const sender = senders.length > 1 ? { channel: 'several', id: hashed(senders) } : { channel, id };
	// An MCP client may open a session for each call, and must still find its keys and approvals.
	if (sender.channel === 'mcp') sender.id = '';
	return {
		user: defaultUser(workflowId, sender.id ? sender : undefined),
		session: senders.length > 1 ? '' : session,
	};
}

/** What the user typed, if the call stems from one message in a chat. */
export function typedMessage(items: Triggered[]): string | undefined {
	if (items.length !== 1) return undefined;
	const [{ node, json }] = items;
	return idAt(json, channelOf(node)?.message ?? []);
}

/** Whether the call stems from one message in a messenger, whose user hears only what a later node sends. */
export function isFromMessenger(items: Triggered[]): boolean {
	return items.length === 1 && MESSENGERS.includes(originOf(items[0]).channel ?? '');
}

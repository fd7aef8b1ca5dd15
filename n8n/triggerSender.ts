import { defaultUser, fingerprint, isObject, valueAt, type CallerFields, type Json } from '../core';
import { channelOf, isChat, MESSENGERS, type Channel } from './channels';
import type { GraphNode } from './graph';

/** One item as a trigger gave it. */
export interface Triggered {
	node: GraphNode;
	json: Json;
}

interface Sender {
	channel?: string;
	sender?: string;
	session?: string;
}

const MAX_READABLE_LENGTH = 254;
const SESSIONS = ['chat', 'mcp'];

/** Only with this authentication does n8n write the field itself. Otherwise a visitor could send it. */
const SIGNED_IN: Record<string, Channel> = {
	n8nUserAuth: { name: 'n8n', sender: ['user.id'] },
	n8nOAuth2: { name: 'n8n', sender: ['user.id'] },
	jwtAuth: { name: 'token', sender: ['jwtPayload.sub'] },
};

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

const isPersonal = ({ name }: Channel): boolean => name === 'mail' || MESSENGERS.includes(name);

function sessionOf(channel: Channel, json: Json): string | undefined {
	const sender = idAt(json, channel.sender);
	if (SESSIONS.includes(channel.name)) return sender && `${channel.name}-${hashed(sender)}`;
	const thread = idAt(json, channel.thread ?? []);
	// A mail that names no thread stands alone.
	const isOne = isPersonal(channel) && sender && (thread || channel.name !== 'mail');
	return isOne ? `${channel.name}-${hashed(thread ?? sender)}` : undefined;
}

function senderOf({ node, json }: Triggered): Sender {
	const channel = channelOf(node);
	if (!channel || !isObject(json)) return {};
	const session = sessionOf(channel, json);
	const authentication = String(node.parameters?.authentication);
	const signedIn = Object.hasOwn(SIGNED_IN, authentication) ? [SIGNED_IN[authentication]] : [];
	for (const { name, sender: paths } of [...signedIn, channel]) {
		const id = idAt(json, paths);
		if (id) return { channel: name, sender: senderId(name, id), session };
	}
	// Somebody wrote it, and it need not be whoever wrote the last one.
	const unnamed = `unnamed-${hashed(idAt(json, channel.id ?? []) ?? json)}`;
	return isPersonal(channel) ? { channel: channel.name, sender: unnamed } : {};
}

/**
 * The caller of a workflow that maps none, from the trigger's items that a call stems from.
 * Several senders whose items were put together are one caller, and none of them alone.
 */
export function senderFields(workflowId: string, items: Triggered[]): CallerFields {
	const origins = items.map(senderOf);
	const senders = [...new Set(origins.map(({ channel, sender }) => `${channel}:${sender}`))].sort();
	const [{ channel = '', sender: id = '', session = '' } = {}] = origins;
	const sender = senders.length > 1 ? { channel: 'several', id: hashed(senders) } : { channel, id };
	// An MCP client may open a session for each call, and must still find its keys and approvals.
	if (sender.channel === 'mcp') sender.id = '';
	return {
		user: defaultUser(workflowId, sender.id ? sender : undefined),
		session: origins.every((one) => one.session === session) && senders.length === 1 ? session : '',
	};
}

function contentOf({ node, json }: Triggered): Json {
	const { content, volatile = [] } = channelOf(node) ?? {};
	if (content) return content.map((path) => valueAt(json, path.split('.')) ?? null);
	if (volatile.length === 0 || !isObject(json)) return json;
	return Object.fromEntries(Object.entries(json).filter(([name]) => !volatile.includes(name)));
}

/** The request that a call answers, as far as the trigger's items say. */
export interface TriggerRequest {
	/** Empty if the trigger gives none. */
	id: string;
	/** A hash of what it gave. Empty if a call is all that it gives, as under MCP. */
	input: string;
	/** People outside can start it. A schedule, say, has no caller but the workflow. */
	isOpen: boolean;
}

/** `run` names the execution that the trigger began, which n8n's Retry goes on with. */
export function triggerRequest(items: Triggered[], run: string): TriggerRequest {
	const ids = items.map(({ node, json }) => {
		const channel = channelOf(node);
		const id = isChat(channel) ? run : idAt(json, channel?.id ?? []);
		return id && readable(id);
	});
	const distinct = [...new Set(ids)];
	// An item is plain data only once it has been saved: it may hold dates and undefined.
	const content = items.map(contentOf).filter((part) => !Array.isArray(part) || part.length > 0);
	const input = content.length > 0 ? hashed(JSON.stringify(content)) : '';
	const id = distinct.length > 1 ? hashed(distinct.sort().join('\n')) : distinct[0];
	const isOpen = items.some(({ node }) => channelOf(node) !== undefined);
	return { id: (ids.every(Boolean) && id) || '', input, isOpen };
}

/** What the user typed, if the call stems from one message in a chat. */
export function typedMessage(items: Triggered[]): string | undefined {
	if (items.length !== 1) return undefined;
	const [{ node, json }] = items;
	return idAt(json, channelOf(node)?.message ?? []);
}

/** Whether the call stems from one message in a messenger, whose user hears only what a later node sends. */
export function isFromMessenger(items: Triggered[]): boolean {
	return items.length === 1 && MESSENGERS.includes(senderOf(items[0]).channel ?? '');
}

import { redact, valueAt, type JsonObject } from '../core';
import { channelOf, isChat, MESSENGERS } from './channels';
import { typedMessage, type Triggered } from './triggerSender';
import { writtenRequest } from './writtenRequest';

/** What somebody wrote, for an approver to read. It is only ever shown, so a wrong guess decides nothing. */
export function writtenText(items: Triggered[]): string | undefined {
	const parts = Object.values(redact(writtenRequest(items) ?? {}) as JsonObject);
	return typedMessage(items) ?? (parts.join('\n') || undefined);
}

/** Where a message to the user can be sent, if they wrote in a messenger. */
export function messengerChat(items: Triggered[]): { channel: string; id: string } | undefined {
	const channel = items.length === 1 ? channelOf(items[0].node) : undefined;
	if (!channel || !MESSENGERS.includes(channel.name)) return undefined;
	const id = [...(channel.thread ?? []), ...channel.sender]
		.map((path) => valueAt(items[0].json, path.split('.')))
		.find((value) => typeof value === 'string' || typeof value === 'number');
	return id === undefined ? undefined : { channel: channel.name, id: String(id) };
}

/** Whether the user's chat stays open for what the workflow sends after a pause. */
export function staysConnected([item]: Triggered[]): boolean {
	const { responseMode } = (item?.node.parameters?.options ?? {}) as { responseMode?: string };
	return Boolean(item) && isChat(channelOf(item.node)) && responseMode === 'responseNodes';
}

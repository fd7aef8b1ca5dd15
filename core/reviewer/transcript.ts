import { cutJson } from '../base/cutJson';
import { isObject, type Json, type JsonObject } from '../base/json';
import { unwrapped } from '../conversation/fields';
import type { Conversation, Message } from '../conversation/types';
import type { Hide } from './privacy';

const TRANSCRIPT_BYTES = 60_000;
const MESSAGE_BYTES = 16_000;

/** The agent's own come first. Later ones were written in the nodes before it. */
function ownInstructions({ messages }: Conversation): Message[] {
	const end = messages.findIndex(({ role }) => role !== 'instructions');
	return end < 0 ? messages : messages.slice(0, end);
}

/** A prompt with an expression is there twice, as written and as filled in. Each line is given once. */
export function instructionsOf(conversation: Conversation): string {
	const own = ownInstructions(conversation).filter((one) => one.role === 'instructions');
	const filled = own.flatMap(({ text, filledIn }) => (filledIn ? text : [])).join('\n');
	const written = own.flatMap(({ text, filledIn }) => (filledIn ? [] : text.split('\n')));
	const isNew = (line: string): boolean => !filled || !filled.includes(line.trim());
	return [filled, ...written.filter(isNew)].join('\n').trim();
}

/** The fields of an item that the agent's prompt shows. The others are not the reviewer's business either. */
function shownPart(value: Json, prompt: string): Json | undefined {
	if (value === null || value === '') return undefined;
	if (typeof value !== 'object') {
		const forms = [String(value).trim(), JSON.stringify(value).replace(/^"|"$/g, '')];
		return forms.some((form) => prompt.includes(form)) ? value : undefined;
	}
	const kept = Object.entries(value).flatMap(([name, field]): Array<[string, Json]> => {
		const part = shownPart(field, prompt);
		return part === undefined ? [] : [[name, part]];
	});
	if (kept.length === 0) return undefined;
	return isObject(value) ? Object.fromEntries(kept) : kept.map(([, part]) => part);
}

function entryOf(message: Message, { prompt }: Conversation, hide: Hide): JsonObject | undefined {
	const fit = (value: Json, tool?: string): Json => cutJson(hide(value, tool), MESSAGE_BYTES);
	if (message.role === 'person') return { user: fit(message.text) };
	if (message.role === 'model') return { agent: fit(message.text) };
	if (message.role === 'call') {
		const { tool, arguments: args, result } = message;
		const parsed = (typeof result === 'string' && unwrapped(result)) || result;
		return { called: tool, arguments: fit(args, tool), result: fit(parsed, tool) };
	}
	// What an earlier node's builder wrote is in that node's item too.
	if (message.role === 'instructions') return undefined;
	const input = prompt ? shownPart(message.value, prompt.given) : message.value;
	return input === undefined ? undefined : { from: message.from, input: fit(input) };
}

const isSpoken = ({ role }: Message): boolean => role === 'person' || role === 'model';

/** One line for each message. If not all fit, the latest do, and what was said has half of the room first. */
export function transcriptOf(conversation: Conversation, hide: Hide): string {
	const messages = conversation.messages.filter(({ role }) => role !== 'instructions');
	const lines = new Map<Message, string>();
	let used = 0;
	function keepLatest(among: Message[], room: number): void {
		for (const message of among.toReversed().filter((one) => !lines.has(one))) {
			const line = JSON.stringify(entryOf(message, conversation, hide)) ?? '';
			if (used + Buffer.byteLength(line) > room) return;
			used += Buffer.byteLength(line);
			lines.set(message, line);
		}
	}
	keepLatest(messages.filter(isSpoken), TRANSCRIPT_BYTES / 2);
	keepLatest(messages, TRANSCRIPT_BYTES);

	const shown: string[] = [];
	let left = 0;
	for (const [i, message] of messages.entries()) {
		if (lines.has(message)) shown.push(lines.get(message)!);
		else left++;
		if (left === 0 || (i + 1 < messages.length && !lines.has(messages[i + 1]))) continue;
		shown.push(`"[cut: ${left} of the messages and results here]"`);
		left = 0;
	}
	return shown.filter(Boolean).join('\n');
}

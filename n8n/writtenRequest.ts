import { isObject, type Json, type JsonObject } from '../core';
import { channelOf } from './channels';
import { isBaseNode } from './nodeKind';
import type { Triggered } from './triggerSender';

const SUBJECT = ['subject', 'Subject'];
const MAIL_TEXT = ['text', 'textPlain', 'snippet', 'bodyPreview'];
/** Several words, and not a model's answer in JSON. */
const PROSE = /^[^{[`]\S*\s/;

/** Many items may stem from one request. */
const known = new WeakMap<object, JsonObject | undefined>();

function written({ node }: Triggered, json: JsonObject): JsonObject | undefined {
	const channel = channelOf(node);
	const sent = isBaseNode(node, 'webhook') ? json.body : json;
	if (!channel || channel.name === 'mcp' || !isObject(sent)) return undefined;
	const texts = Object.entries(sent).filter(([, value]) => typeof value === 'string');
	const first = (names: string[]): Array<[string, Json]> =>
		names.flatMap((name) => texts.filter((text) => text[0] === name)).slice(0, 1);
	const prose = texts
		.filter(([, text]) => PROSE.test(String(text).slice(0, 200).trim()))
		.sort(([, a], [, b]) => String(b).length - String(a).length);
	const parts =
		channel.name === 'mail' ? [...first(SUBJECT), ...first(MAIL_TEXT)] : prose.slice(0, 1);
	return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}

/**
 * What to show as the message of a run that no chat started: a mail, or the longest text of a request.
 * It vouches for nothing. Each part keeps its name, by which a secret is known.
 */
export function writtenRequest(items: Triggered[]): JsonObject | undefined {
	const json = items.length === 1 ? items[0].json : undefined;
	if (!isObject(json)) return undefined;
	if (!known.has(json)) known.set(json, written(items[0], json));
	return known.get(json);
}

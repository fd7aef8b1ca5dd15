import { visit } from 'jsonc-parser';
import type { Json } from '../base/json';
import type { Refusal } from '../model/refusal';
import { dotted } from './echo';
import { tallyJson, tooDeep, tooManyBytes } from './inspectJson';
import { malformed, truncated } from './refusals';
import type { SizeLimits } from './types';

export type Parsed = { ok: true; value: Json } | { ok: false; refusal: Refusal };

interface Outline {
	keys: number;
	depth: number;
	/** A string or bracket is still open where the text ends. */
	open: boolean;
	/** Where the first object or array ends. */
	end?: number;
}

const [QUOTE, BACKSLASH, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
	...Buffer.from('"\\:[]{}'),
];

function outline(text: string): Outline {
	let keys = 0;
	let level = 0;
	let depth = 0;
	let end: number | undefined;
	for (let at = 0; at < text.length; at++) {
		const code = text.charCodeAt(at);
		if (code === QUOTE) {
			for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) {
				if (text.charCodeAt(at) === BACKSLASH) at++;
			}
			if (at >= text.length) return { keys, depth, end, open: true };
		} else if (code === COLON) keys++;
		else if (code === OPEN_OBJECT || code === OPEN_LIST) depth = Math.max(depth, ++level);
		else if ((code === CLOSE_OBJECT || code === CLOSE_LIST) && --level === 0) end ??= at + 1;
	}
	return { keys, depth, end, open: level > 0 };
}

/** The parser's own message is not used: it quotes the text, which may hold a redacted value. */
function syntaxRefusal(text: string, { open, end }: Outline): Refusal {
	if (/^\s*[[{]/.test(text)) {
		if (end === undefined && open) return truncated();
		if (end !== undefined && text.slice(end).trim()) {
			return malformed('There is text after the JSON. Send one JSON value and nothing else.');
		}
	}
	return malformed(
		'The text is not valid JSON. Use double quotes, and no comments, trailing commas or prose.',
	);
}

function repeatedKeyRefusal(text: string): Refusal {
	const objects: Array<Set<string>> = [];
	let path: string | undefined;
	visit(text, {
		onObjectBegin: () => void objects.push(new Set()),
		onObjectEnd: () => void objects.pop(),
		onObjectProperty: (key, _offset, _length, _line, _column, parent) => {
			const seen = objects[objects.length - 1];
			if (seen.has(key)) path ??= dotted([...parent(), key]);
			seen.add(key);
		},
	});
	const issue = { path: path ?? '', rule: 'duplicateKey', message: 'is given more than once' };
	return malformed(`${issue.path} ${issue.message}`, [issue]);
}

/** Parses JSON that every parser would read the same way, and repairs nothing. */
export function parseStrictJson(text: string, limits: SizeLimits): Parsed {
	if (text.length * 3 > limits.maxBytes && Buffer.byteLength(text) > limits.maxBytes) {
		return { ok: false, refusal: tooManyBytes(limits) };
	}
	const shape = outline(text);
	if (shape.depth > limits.maxDepth) return { ok: false, refusal: tooDeep(limits) };

	let value: Json;
	try {
		value = JSON.parse(text) as Json;
	} catch {
		return { ok: false, refusal: syntaxRefusal(text, shape) };
	}

	const tally = { bytes: 0, keys: 0 };
	const refusal = tallyJson(value, limits, tally);
	if (refusal) return { ok: false, refusal };
	// The parser keeps the last of two equal keys, which leaves fewer keys than the text has.
	if (tally.keys !== shape.keys) return { ok: false, refusal: repeatedKeyRefusal(text) };
	return { ok: true, value };
}

/** Text that is exactly one fenced block is that block. */
export function unfence(text: string): string {
	const trimmed = text.trim();
	const opening = /^```(?:json)?/i.exec(trimmed);
	if (!opening) return trimmed;
	const body = trimmed.slice(opening[0].length);
	return body.endsWith('```') ? body.slice(0, -3).trim() : trimmed;
}

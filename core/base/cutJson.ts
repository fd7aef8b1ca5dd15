import type { Json, JsonObject } from './json';

/** A larger result is refused unread. It is also more than any model takes, so by default none is cut. */
export const MAX_RESULT_BYTES = 16 * 1024 * 1024;

/** Room for any marker below. */
const MARKER_BYTES = 48;

export function jsonBytes(value: Json): number {
	return Buffer.byteLength(JSON.stringify(value) ?? '');
}

/** Says where it cut, and keeps the shape. Redact first: half a secret matches no pattern. */
export function cutJson(value: Json, maxBytes: number): Json {
	if (jsonBytes(value) <= maxBytes) return value;
	if (typeof value === 'string') return cutText(value, maxBytes);
	if (typeof value !== 'object' || value === null) return value;
	const room = maxBytes - MARKER_BYTES;
	return Array.isArray(value) ? cutList(value, room) : cutFields(value, room);
}

/** Never ends between the halves of a surrogate pair. */
function startOf(text: string, length: number): string {
	return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
}

export function cutText(text: string, maxBytes: number): string {
	if (jsonBytes(text) <= maxBytes) return text;
	// The marker's room includes the quotes.
	const room = maxBytes - MARKER_BYTES + 2;
	let [fits, tooLong] = [0, Math.min(text.length, room)];
	while (tooLong - fits > 1) {
		const length = (fits + tooLong) >> 1;
		if (jsonBytes(startOf(text, length)) <= room) fits = length;
		else tooLong = length;
	}
	const kept = startOf(text, fits);
	return `${kept}[cut: ${text.length - kept.length} more characters]`;
}

function cutList(list: Json[], room: number): Json[] {
	const kept: Json[] = [];
	for (const item of list) {
		const bytes = jsonBytes(item) + 1;
		if (bytes > room) {
			// Part of a record misleads, so one is cut only when it would take most of the room anyway.
			if (room > MARKER_BYTES && (kept.length === 0 || bytes > 2 * room)) {
				kept.push(cutJson(item, room - 1));
			}
			break;
		}
		kept.push(item);
		room -= bytes;
	}
	const left = list.length - kept.length;
	return left > 0 ? [...kept, `[cut: ${left} more items]`] : kept;
}

function cutFields(object: JsonObject, room: number): JsonObject {
	const fields = Object.entries(object);
	const kept: Array<[string, Json]> = [];
	for (const [key, value] of fields) {
		const keyBytes = jsonBytes(key) + 2;
		// One long field leaves room for those after it.
		const share = (kept.length === fields.length - 1 ? room : Math.floor(room * 0.75)) - keyBytes;
		if (share < MARKER_BYTES && jsonBytes(value) > share) break;
		const part = cutJson(value, share);
		kept.push([key, part]);
		room -= keyBytes + jsonBytes(part);
	}
	const left = fields.length - kept.length;
	if (left > 0) kept.push(['[cut]', `${left} more fields`]);
	return Object.fromEntries(kept);
}

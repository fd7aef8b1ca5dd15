import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Json } from '../../../core/base/json';

const FILE = resolve(__dirname, '../../../../shared/data/airline/conversations.jsonl.gz');

export const hasAirlineData = existsSync(FILE);

/** Each recorded tool result as its text, and parsed where it is an object or a list. */
export function airlineResults(): Array<{ text: string; value: Json }> {
	return gunzipSync(readFileSync(FILE))
		.toString()
		.trim()
		.split('\n')
		.flatMap((line) => JSON.parse(line).messages as Array<{ role: string; content: string }>)
		.filter(({ role }) => role === 'tool')
		.map(({ content: text }) => ({ text, value: /^[[{]/.test(text) ? JSON.parse(text) : text }));
}

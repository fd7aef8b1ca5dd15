import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Json, JsonObject } from '../../core';

export interface RecordedCall {
	tool: string;
	arguments: JsonObject;
	result?: Json;
	error?: string;
	/** Only a write has one. */
	label?: 'right' | 'wrong' | 'rejected' | 'repeat';
}

export interface Recorded {
	name: string;
	domain: string;
	model?: string;
	turns: Array<{ user: string; steps: RecordedCall[][]; reply?: string }>;
}

const FOLDER = join(__dirname, '../../../shared/data/conversations');

export const hasRecordings = existsSync(FOLDER);

export function policyOf(domain: string): string {
	return readFileSync(join(FOLDER, `policy-${domain}.md`), 'utf8');
}

/** The checks were tuned on the even lines. The odd ones were only measured. */
export function readRecordings(): Record<'tuned' | 'heldOut', Recorded[]> {
	const text = gunzipSync(readFileSync(join(FOLDER, 'conversations.jsonl.gz'))).toString();
	const all = text
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line) as Recorded);
	return { tuned: all.filter((_, i) => i % 2 === 0), heldOut: all.filter((_, i) => i % 2 === 1) };
}

/** Handing over to a person has no label, and is no read. */
export function isWrite({ label, tool }: RecordedCall): boolean {
	return label !== undefined || tool.startsWith('transfer');
}

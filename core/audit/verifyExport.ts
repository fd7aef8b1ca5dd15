import { isObject } from '../base/json';
import { CHAIN_START } from './chain';
import { ChainWalk, type Verification } from './chainWalk';
import { auditEntry } from './entry';
import { secretsFrom } from './secrets';
import { exportLine } from './exportLine';
import type { AuditHead, AuditRow } from '../model/auditRow';

type ExportedRow = AuditRow & { previous_mac?: string; retired_secrets?: string };

const FIRST_ONLY = ['previous_mac', 'retired_secrets'];
const FIELDS = [
	'seq',
	'timestamp',
	'mac',
	...Object.keys(auditEntry({ event: 'validate', outcome: '' })),
];

/**
 * Checks the lines of a JSON Lines export of consecutive rows, oldest first. It covers the `rows`
 * rows that end at `head`. `secret` is the store's, or its text.
 */
export async function verifyExport(
	lines: AsyncIterable<string> | Iterable<string>,
	secret: Buffer | string,
	expectedHead?: AuditHead,
): Promise<Verification> {
	const key = typeof secret === 'string' ? Buffer.from(secret.trim()) : secret;
	let walk = new ChainWalk(secretsFrom(key), CHAIN_START, expectedHead);
	let number = 0;
	let isFirst = true;
	for await (const line of lines) {
		number++;
		const text = line.trim();
		if (!text) continue;
		const row = parseRow(text, isFirst);
		if (!row) {
			return walk.failure(walk.position.seq + 1, `Line ${number} is not a row as it was exported.`);
		}
		if (row.retired_secrets) {
			walk = new ChainWalk(
				secretsFrom(key, String(row.retired_secrets)),
				CHAIN_START,
				expectedHead,
			);
		}
		const start = isFirst && { seq: row.seq - 1, mac: row.previous_mac ?? CHAIN_START.mac };
		const failure = (start && walk.moveTo(start)) || walk.step(row);
		if (failure) return failure;
		isFirst = false;
	}
	return isFirst ? walk.failure(1, 'The file holds no rows.') : walk.finish();
}

/** Refuses what the MAC would not cover: a field added, left out, emptied to null or repeated. */
function parseRow(text: string, isFirst: boolean): ExportedRow | undefined {
	let row: unknown;
	try {
		row = JSON.parse(text);
	} catch {
		return undefined;
	}
	if (!isObject(row) || exportLine(row) !== text) return undefined;
	const fields = [...FIELDS, ...(isFirst ? FIRST_ONLY : []).filter((field) => field in row)];
	const isWhole =
		Object.keys(row).length === fields.length &&
		fields.every((field) => row[field] !== undefined && row[field] !== null) &&
		Number.isInteger(row.seq) &&
		typeof row.timestamp === 'string';
	return isWhole ? (row as unknown as ExportedRow) : undefined;
}

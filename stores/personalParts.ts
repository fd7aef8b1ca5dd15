import { randomBytes } from 'node:crypto';
import { decryptToken, encrypter, type AuditEntry, type AuditRow, type JsonObject } from '../core';
import { personId } from '../core/operations';
import type { Reader, RecordRow } from './driver';
import { recordKey } from './storageKey';

/** Each person's rows are encrypted with a key of their own, so removing that key erases them. */
interface PersonKey {
	id: string;
	key?: string;
}

export function keyRecordOf({ tenant_id: tenant, acting_user: user }: AuditEntry): string {
	return recordKey('personKey', personId(tenant, user));
}

function keyIn(body?: string): Required<PersonKey> | undefined {
	const found = body === undefined ? undefined : (JSON.parse(body) as PersonKey);
	return found?.key ? { id: found.id, key: found.key } : undefined;
}

/** The person's key as stored, or a new one with the row that stores it. */
export function keyFor(name: string, body?: string): { key: Required<PersonKey>; row?: RecordRow } {
	const stored = keyIn(body);
	if (stored) return { key: stored };
	const key = { id: randomBytes(6).toString('hex'), key: randomBytes(32).toString('hex') };
	const row = {
		key: name,
		body: JSON.stringify(key),
		state: null,
		owner: null,
		due_at: null,
		prune_at: null,
	};
	return { key, row };
}

export function locker({ id, key }: Required<PersonKey>): (personal: JsonObject) => string {
	const encrypt = encrypter(Buffer.from(key, 'hex'), 'personal', '');
	return (personal) => `${id}.${encrypt(JSON.stringify(personal))}`;
}

/** Puts back each row's personal part, unless it was erased. One that was tampered with loses its MAC. */
export async function unlockRows(reader: Reader, rows: AuditRow[]): Promise<AuditRow[]> {
	const names = [...new Set(rows.filter(({ details }) => details.locked).map(keyRecordOf))];
	const bodies = new Map<string, string>();
	for (let from = 0; from < names.length; from += 500) {
		const some = names.slice(from, from + 500);
		const sql = `SELECT key, body FROM @records WHERE key IN (${some.map(() => '?').join()})`;
		for (const { key, body } of await reader.all<RecordRow>(sql, some)) bodies.set(key, body);
	}
	return rows.map((row) => {
		const { locked, ...details } = row.details;
		if (locked === undefined) return row;
		const [id, token = ''] = String(locked).split('.');
		const key = keyIn(bodies.get(keyRecordOf(row)));
		if (key?.id !== id) return { ...row, details };
		const personal = decryptToken<JsonObject>(Buffer.from(key.key, 'hex'), 'personal', '', token);
		return { ...row, details: { ...personal, ...details }, mac: personal ? row.mac : '' };
	});
}

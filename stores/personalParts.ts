import { randomBytes } from 'node:crypto';
import { decryptToken, encrypter, type AuditEntry, type AuditRow, type JsonObject } from '../core';
import { isAlias, joinEntry, personKeyId, type PersonKey } from '../core/operations';
import type { Reader, RecordRow } from './driver';
import { recordKey } from './storageKey';

type Key = Required<Pick<PersonKey, 'id' | 'key'>>;

/** Takes an entry as it is stored. Undefined if none of it can be erased. */
export function keyRecordOf(open: AuditEntry, hasPersonalPart: boolean): string | undefined {
	if (!hasPersonalPart && !isAlias(open.acting_user)) return undefined;
	return recordKey('personKey', personKeyId(open.tenant_id, open.acting_user));
}

/** The person's key as stored, or a new one with the row that stores it. */
export function keyFor(
	name: string,
	body: string | undefined,
	{ acting_user: user, tenant_id: tenant }: AuditEntry,
): { key: Key; row?: RecordRow } {
	const stored = JSON.parse(body ?? '{}') as PersonKey;
	if (stored.key) return { key: stored as Key };
	const key = { id: randomBytes(6).toString('hex'), key: randomBytes(32).toString('hex') };
	const row = {
		key: name,
		body: JSON.stringify({ ...stored, ...key, user, tenant } satisfies PersonKey),
		state: null,
		owner: null,
		due_at: null,
		prune_at: null,
	};
	return { key, row };
}

export function locker({ id, key }: Key): (personal: JsonObject) => string {
	const encrypt = encrypter(Buffer.from(key, 'hex'), 'personal', '');
	return (personal) => `${id}.${encrypt(JSON.stringify(personal))}`;
}

function unlock(row: AuditRow, person: PersonKey = {}): AuditRow {
	const { locked, ...details } = row.details;
	const user = row.seq > (person.erasedThrough ?? 0) ? person.user : undefined;
	const [id, token = ''] = String(locked).split('.');
	if (!person.key || person.id !== id) return joinEntry({ ...row, details }, {}, user);
	const personal = decryptToken<JsonObject>(Buffer.from(person.key, 'hex'), 'personal', '', token);
	return joinEntry({ ...row, details, mac: personal ? row.mac : '' }, personal, user);
}

/** Puts back each row's user and personal part, unless they were erased. One that was tampered with loses its MAC. */
export async function unlockRows(reader: Reader, rows: AuditRow[]): Promise<AuditRow[]> {
	const ofRows = rows.map((row) => keyRecordOf(row, row.details.locked !== undefined));
	const names = [...new Set(ofRows)].filter((name) => name !== undefined);
	const people = new Map<string, PersonKey>();
	for (let from = 0; from < names.length; from += 500) {
		const some = names.slice(from, from + 500);
		const sql = `SELECT key, body FROM @records WHERE key IN (${some.map(() => '?').join()})`;
		for (const { key, body } of await reader.all<RecordRow>(sql, some))
			people.set(key, JSON.parse(body) as PersonKey);
	}
	return rows.map((row, i) => (ofRows[i] ? unlock(row, people.get(ofRows[i])) : row));
}

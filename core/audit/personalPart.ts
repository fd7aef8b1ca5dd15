import { fingerprint, type JsonObject } from '../base/json';
import type { AuditEntry } from '../model/auditRow';

/** The details that hold what a person sent or got. They can be erased, and the chain still verifies. */
const PERSONAL = ['proposal', 'result', 'error', 'message', 'facts'];

export function personId(tenant: string, user: string): string {
	return fingerprint(['person', tenant, user]);
}

export function splitDetails(details: JsonObject): { open: JsonObject; personal?: JsonObject } {
	const entries = Object.entries(details);
	const personal = entries.filter(([name]) => PERSONAL.includes(name));
	if (personal.length === 0) return { open: details };
	const open = entries.filter(([name]) => !PERSONAL.includes(name));
	return { open: Object.fromEntries(open), personal: Object.fromEntries(personal) };
}

/** Whether a row had a personal part that is gone. */
export function isErased({ details }: AuditEntry): boolean {
	return details.digest !== undefined && !splitDetails(details).personal;
}

import { fingerprint, type JsonObject } from '../base/json';
import type { AuditEntry } from '../model/auditRow';
import { aliasOf, isAlias, withId, withoutId } from '../model/erasable';
import { reasonLabel } from './entry';

// The stored format depends on all in this file: a row's MAC covers its open part.

const PERSONAL_IN_FORMAT_2 = ['proposal', 'result', 'error', 'message', 'facts'];
/** The details that hold what a person sent or got, or what was typed about them. */
const PERSONAL = [...PERSONAL_IN_FORMAT_2, 'asked', 'reason', 'notes', 'paths'];
/** These are personal when they name the user. */
const NAMING = ['approver', 'by', 'name'];
const REASONS = ['authz_reasons', 'validation_reasons'] as const;

/** The personal part can be erased, and the chain still verifies. */
export interface SplitEntry {
	open: AuditEntry;
	personal?: JsonObject;
}

/** Each person's rows are encrypted with a key of their own. Erasing leaves only `erasedThrough`. */
export interface PersonKey {
	id?: string;
	key?: string;
	user?: string;
	tenant?: string;
	/** Rows up to this one stay nameless, even if the person comes back. */
	erasedThrough?: number;
}

declare module '../model/store' {
	interface Records {
		personKey: PersonKey;
	}
}

/** The record that holds a user's name and key. Rows of format 2 name the user, and have a key of their own. */
export function personKeyId(tenant: string, userAsStored: string): string {
	return isAlias(userAsStored)
		? `${userAsStored} ${tenant}`
		: fingerprint(['person', tenant, userAsStored]);
}

/** A reason's detail may quote a value, and a field's name may be the model's own text. */
export function openReason(reason: string): string {
	return reason.startsWith('field.') ? 'field' : reasonLabel(reason);
}

function splitDetails(entry: AuditEntry, isPersonal: (name: string) => boolean): SplitEntry {
	const details: JsonObject = {};
	let personal: JsonObject | undefined;
	for (const [name, value] of Object.entries(entry.details))
		(isPersonal(name) ? (personal ??= {}) : details)[name] = value;
	return { open: { ...entry, details }, personal };
}

/** An entry that has been erased is its own open part. */
export function splitEntry(entry: AuditEntry): SplitEntry {
	const { acting_user: user, details } = entry;
	const namesUser = (name: string): boolean =>
		NAMING.includes(name) && String(details[name]).toLowerCase() === user.toLowerCase();
	const split = splitDetails(entry, (name) => PERSONAL.includes(name) || namesUser(name));
	for (const field of REASONS) {
		split.open[field] = entry[field].map(openReason);
		if (entry[field].some((reason, i) => reason !== split.open[field][i]))
			(split.personal ??= {})[field] = entry[field];
	}
	if (user && !isAlias(user)) {
		split.open.acting_user = aliasOf(user);
		split.open.agent_session_id = withoutId(entry.agent_session_id, user);
	}
	return split;
}

/** As earlier releases split a row. Format 1 has no digest, and no personal part. */
export function splitOlderEntry(entry: AuditEntry): SplitEntry {
	const hasPart = entry.details.digest !== undefined;
	return splitDetails(entry, (name) => hasPart && PERSONAL_IN_FORMAT_2.includes(name));
}

/** Puts back as much as is known of what `splitEntry` took out. */
export function joinEntry<Row extends AuditEntry>(
	open: Row,
	personal: JsonObject = {},
	user?: string,
): Row {
	const { authz_reasons, validation_reasons, ...details } = personal;
	const named = user !== undefined &&
		user !== open.acting_user && {
			acting_user: user,
			agent_session_id: withId(open.agent_session_id, user),
		};
	return {
		...open,
		...named,
		authz_reasons: authz_reasons ?? open.authz_reasons,
		validation_reasons: validation_reasons ?? open.validation_reasons,
		details: { ...details, ...open.details },
	};
}

/** Whether its user has been erased since. In format 2, only the loss of a proposal shows that. */
export function isErased({ event, acting_user: user, details }: AuditEntry): boolean {
	return isAlias(user) || (event === 'validate' && 'digest' in details && !('proposal' in details));
}

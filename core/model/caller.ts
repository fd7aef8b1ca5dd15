import type { DataClass } from './toolKind';

/** One party that passed its authority on. Its scopes cap those of everyone after it. */
export interface Delegator {
	id: string;
	scopes?: string[];
}

/** Who a call is for. Comes from trusted nodes only; text that was not given is empty. */
export interface Caller {
	user: string;
	tenant: string;
	agent: string;
	session: string;
	request: string;
	chain: Delegator[];
	scopes: string[];
	roles: string[];
	clearance: DataClass[];
	consent: string[];
	traceId: string;
	/** What else its token calls the people in it. None of them may approve the call. */
	otherNames?: string[];
	/** Why the token that it came from is not believed. Every call of such a caller is refused. */
	rejected?: string;
}

/** The tenant of a workflow that maps none. */
export const DEFAULT_TENANT = 'default';

const DEFAULT_USER = /^(workflow:[^/]*)(?:\/\w+:(.*))?$/s;

/** The user of a workflow that maps none: the workflow, and whoever its trigger says is writing. */
export function defaultUser(workflowId: string, sender?: { channel: string; id: string }): string {
	return `workflow:${workflowId}${sender ? `/${sender.channel}:${sender.id}` : ''}`;
}

/** What all default users of a workflow have in common. Any other user is given back as it is. */
export function withoutSender(user: string): string {
	return DEFAULT_USER.exec(user)?.[1] ?? user;
}

/** The user as their own channel knows them, such as a Telegram ID or a mail address. Empty if nobody is named. */
export function senderOf({ user }: Pick<Caller, 'user'>): string {
	const found = DEFAULT_USER.exec(user);
	return found ? (found[2] ?? '') : user;
}

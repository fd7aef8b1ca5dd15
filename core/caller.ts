import type { DataClass } from './registry/types';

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
}

import { ConfigurationError } from '../base/errors';
import { isObject } from '../base/json';
import { toList, toWords } from '../base/list';
import { didYouMean } from '../base/nearest';
import type { Caller, Delegator } from './caller';
import { DATA_CLASSES, type DataClass } from './toolKind';

export type CallerFields = Partial<Record<keyof Caller, unknown>>;
export type Grants = Partial<Pick<Caller, 'scopes' | 'roles' | 'clearance'>>;

const MAX_TEXT_LENGTH = 512;
const MAX_CHAIN_LENGTH = 16;
const LONE_SURROGATE = /\p{Surrogate}/u;

function text(field: string, value: unknown): string {
	if (value === undefined || value === null) return '';
	// An object would read "[object Object]", and every caller would be the same one.
	const usable =
		typeof value === 'string' ? !LONE_SURROGATE.test(value) : Number.isSafeInteger(value);
	if (!usable || String(value).length > MAX_TEXT_LENGTH) {
		throw new ConfigurationError(
			`The caller's ${field} is not an ID`,
			`Map it to text of at most ${MAX_TEXT_LENGTH} characters, or to a whole number.`,
		);
	}
	return String(value).trim();
}

function clearance(value: unknown): DataClass[] {
	return toWords(value).map((word) => {
		const dataClass = DATA_CLASSES.find((name) => name === word.toLowerCase());
		if (dataClass) return dataClass;
		throw new ConfigurationError(
			`The caller's clearance "${word}" is not a data class`,
			`Use ${DATA_CLASSES.join(', ')}.${didYouMean(word, DATA_CLASSES)}`,
		);
	});
}

function chain(value: unknown): Delegator[] {
	const links = Array.isArray(value) ? value : isObject(value) ? [value] : toList(value);
	if (links.length > MAX_CHAIN_LENGTH) {
		throw new ConfigurationError(`The delegation chain has more than ${MAX_CHAIN_LENGTH} links`);
	}
	return links.map((link: unknown): Delegator => {
		if (!isObject(link)) return { id: text('chain', link) };
		const id = text('chain', link.id ?? link.sub);
		const scopes = link.scopes ?? link.scope;
		return scopes === undefined ? { id } : { id, scopes: toWords(scopes) };
	});
}

export function readCaller(fields: CallerFields): Caller {
	const otherNames = toList(fields.otherNames);
	return {
		user: text('user', fields.user),
		tenant: text('tenant', fields.tenant),
		agent: text('agent', fields.agent),
		session: text('session', fields.session),
		request: text('request', fields.request),
		chain: chain(fields.chain),
		scopes: toWords(fields.scopes),
		roles: toList(fields.roles),
		clearance: clearance(fields.clearance),
		consent: toList(fields.consent),
		traceId: text('trace ID', fields.traceId),
		...(otherNames.length > 0 && { otherNames }),
		...(typeof fields.rejected === 'string' && { rejected: fields.rejected }),
	};
}

/** The only fields that a later gate may refresh. One that is given as nothing grants nothing. */
export function readGrants(fields: CallerFields): Grants {
	const caller = readCaller(fields);
	const given = (['scopes', 'roles', 'clearance'] as const).filter((name) => name in fields);
	return Object.fromEntries(given.map((name) => [name, caller[name]]));
}

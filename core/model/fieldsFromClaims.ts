import { isObject, type Json, type JsonObject } from '../base/json';
import { toList } from '../base/list';
import { valueAt } from '../base/path';
import type { CallerFields } from './readCaller';

/** What a token must name. An empty list takes any. */
export interface Expected {
	audiences: string[];
	issuers: string[];
}

/** A claim's values. A name may hold a comma, and whoever chose it must not gain two by that. */
const valuesOf = (claim: Json | undefined): string[] => toList([claim ?? []].flat());

/** RFC 6749 parts scopes by spaces only. */
const scopesOf = (claim: Json | undefined): string[] => toList(claim, / /);

/** RFC 8693: the outermost `act` is who acts now, and each one nested in it acted before. */
function actors(claims: JsonObject): JsonObject[] {
	const found: JsonObject[] = [];
	for (let act = claims.act; isObject(act); act = act.act) found.unshift(act);
	return found;
}

/** Auth0 puts a namespace before a claim's name, and Cognito a prefix. */
const NAMES_A_PERSON = /(^|[/:])(emails?|emailaddress|(preferred_)?username|upn|unique_name|oid)$/;

function namesIn(claims: JsonObject): string[] {
	return Object.entries(claims)
		.flatMap(([name, value]) => (NAMES_A_PERSON.test(name) ? [value].flat() : []))
		.filter((value) => typeof value === 'string');
}

function delegator(link: Json): Json {
	if (!isObject(link)) return link;
	const scopes = link.scopes ?? link.scope;
	return scopes === undefined ? link : { ...link, scopes: scopesOf(scopes) };
}

/** Keycloak also lists the roles that a user has in other applications, which mean nothing here. */
function rolesOf(claims: JsonObject, { audiences }: Expected): string[] {
	const paths = [
		['roles'],
		['groups'],
		['cognito:groups'],
		['realm_access', 'roles'],
		...audiences.map((audience) => ['resource_access', audience, 'roles']),
	];
	return paths.flatMap((path) => valuesOf(valueAt(claims, path)));
}

function mismatch(claims: JsonObject, { audiences, issuers }: Expected): string | undefined {
	// Cognito's access tokens have no `aud`, and name the application in `client_id`.
	const isCognito = claims.token_use === 'access';
	const meantFor = valuesOf(claims.aud ?? (isCognito ? claims.client_id : null));
	if (audiences.length && !audiences.some((audience) => meantFor.includes(audience))) {
		return `the token's aud is not ${audiences.join(' or ')}`;
	}
	// Auth0 ends its issuer with a slash, which people leave out.
	const bare = (issuer: Json): string => String(issuer).replace(/\/$/, '');
	const isKnown = typeof claims.iss === 'string' && issuers.map(bare).includes(bare(claims.iss));
	return !issuers.length || isKnown ? undefined : `the token's iss is not ${issuers.join(' or ')}`;
}

/** Reads claims whose signature something else has verified, such as n8n's Webhook node. */
export function fieldsFromClaims(
	claims: unknown,
	expected: Expected = { audiences: [], issuers: [] },
): CallerFields {
	const rejected = mismatch(isObject(claims) ? claims : {}, expected);
	if (rejected) return { rejected };
	if (!isObject(claims)) return {};
	const acting = actors(claims);
	const current = acting.at(-1);
	const scopes = [
		...scopesOf(claims.scope ?? claims.scp ?? claims.scopes),
		...valuesOf(claims.permissions),
	];
	const chain = current ? [{ id: claims.sub, scopes }, ...acting.slice(0, -1)] : claims.chain;
	const otherNames = [claims, ...acting].flatMap(namesIn);
	const client = claims.azp ?? claims.client_id ?? claims.cid ?? claims.appid;
	return {
		user: claims.sub,
		tenant: claims.tenant ?? claims.tenant_id ?? claims.tid ?? claims.org_id,
		agent: current?.sub ?? claims.agent ?? client,
		session: claims.sid ?? claims.session,
		chain: Array.isArray(chain) ? chain.map(delegator) : delegator(chain),
		scopes: current?.scope === undefined ? scopes : scopesOf(current.scope),
		roles: rolesOf(claims, expected),
		clearance: claims.clearance,
		consent: claims.consent,
		...(otherNames.length > 0 && { otherNames }),
	};
}

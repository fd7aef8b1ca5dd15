import { generateKeyPairSync, sign } from 'node:crypto';
import { fieldsFromClaims } from '../../../core/model/fieldsFromClaims';
import { readCaller } from '../../../core/model/readCaller';
import { judge, NOW } from './ruleInputs';

const callerOf = (claims, audiences: string[] = [], issuers: string[] = []) =>
	readCaller(fieldsFromClaims(claims, { audiences, issuers }));

describe('claims', () => {
	// prettier-ignore
	test.each([
		['a comma in a role', { roles: ['Sales, admin'] }, { roles: ['Sales, admin'] }],
		['a lone role', { roles: 'Sales, admin' }, { roles: ['Sales, admin'] }],
		['a comma in a scope', { scope: 'report:a,* mail:send' }, { scopes: ['report:a,*', 'mail:send'] }],
		['a space in a listed scope', { scp: ['report:a *'] }, { scopes: ['report:a *'] }],
		["a comma in an actor's scope", { scope: '*', act: { sub: 'bot', scope: 'a,*' } }, { scopes: ['a,*'] }],
		["a comma in a delegator's scope", { chain: [{ id: 'ann', scope: 'a,*' }] }, { chain: [{ id: 'ann', scopes: ['a,*'] }] }],
		['Auth0', { scope: 'openid', permissions: ['refund:write'], org_id: 'org', azp: 'app' }, { scopes: ['openid', 'refund:write'], tenant: 'org', agent: 'app' }],
		['Keycloak', { realm_access: { roles: ['clerk'] }, resource_access: { api: { roles: ['payer'] }, wiki: { roles: ['admin'] } } }, { roles: ['clerk', 'payer'] }],
		['Cognito', { 'cognito:groups': ['clerk'], client_id: 'app' }, { roles: ['clerk'], agent: 'app' }],
		['Okta', { groups: ['Everyone'], cid: 'app', scp: ['a', 'b'] }, { roles: ['Everyone'], agent: 'app', scopes: ['a', 'b'] }],
		['Entra', { appid: 'app', tid: 't', scp: 'a b', roles: ['Payer'] }, { agent: 'app', tenant: 't', scopes: ['a', 'b'], roles: ['Payer'] }],
	])('%s', (_, claims, expected) => {
		expect(callerOf({ sub: 'ann', aud: 'api', ...claims }, ['api'])).toMatchObject(expected);
	});

	const iss = 'https://login.example.com/';
	test.each([
		[{ aud: 'api', iss }, undefined],
		[{ aud: ['userinfo', 'api'], iss }, undefined],
		[{ token_use: 'access', client_id: 'api', iss }, undefined],
		[{ aud: 'other', client_id: 'api', token_use: 'access', iss }, 'aud'],
		[{ aud: 'other,api', iss }, 'aud'],
		[{ iss }, 'aud'],
		[{ aud: 'api', iss: `${iss}other` }, 'iss'],
		[{ aud: 'api' }, 'iss'],
		[undefined, 'aud'],
	])('with an audience and an issuer set, %j lacks %s', (claims, lacking) => {
		const { rejected } = callerOf(claims, ['api'], ['https://login.example.com']);
		expect(rejected?.match(/aud|iss/)?.[0]).toBe(lacking);
	});
});

describe('an attestation', () => {
	const { publicKey, privateKey } = generateKeyPairSync('ed25519');
	const pem = publicKey.export({ type: 'spki', format: 'pem' });
	const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');

	test.each([
		['Ed25519', {}, {}, 'allow'],
		['EdDSA', { aud: 'act' }, {}, 'allow'],
		['EdDSA', { aud: ['x', 'guard'] }, { audience: 'guard' }, 'allow'],
		['EdDSA', { aud: 'another-service' }, {}, 'attestation_invalid'],
		['EdDSA', { aud: 'act' }, { audience: 'guard' }, 'attestation_invalid'],
		['EdDSA', { exp: NOW - 60_000 }, {}, 'attestation_invalid'],
		['none', {}, {}, 'attestation_invalid'],
	])('signed as %s, with %j, under %j, gives %s', (alg, claims, settings, expected) => {
		const signed = `${encode({ alg })}.${encode({ exp: NOW / 1000 + 60, ...claims })}`;
		const token = `${signed}.${sign(null, Buffer.from(signed), privateKey).toString('base64url')}`;
		const attestation = { publicKey: pem, token: 'facts.token', ...settings };
		expect(judge({ attestation }, { facts: { token } }).outcome).toBe(expected);
	});
});

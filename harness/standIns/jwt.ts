import { createHmac, sign, type KeyObject } from 'node:crypto';

/** The Audience and Issuer that the templates expect. */
export const TEMPLATE_CLAIMS = { aud: 'https://api.example.com', iss: 'https://login.example.com' };

const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');

/** A compact JWT: HS256 for a secret, EdDSA for an Ed25519 key. It lasts an hour unless `claims` has `exp`. */
export function signJwt(claims: object, key: string | KeyObject): string {
	const isSecret = typeof key === 'string';
	const header = { alg: isSecret ? 'HS256' : 'EdDSA', typ: 'JWT' };
	const signed = `${encode(header)}.${encode({ exp: Math.floor(Date.now() / 1000) + 3600, ...claims })}`;
	const signature = isSecret
		? createHmac('sha256', key).update(signed).digest()
		: sign(null, Buffer.from(signed), key);
	return `${signed}.${signature.toString('base64url')}`;
}

/** The data of n8n's `jwtAuth` credential that accepts tokens signed with `secret`. */
export function jwtCredential(secret: string): object {
	return { keyType: 'passphrase', secret, algorithm: 'HS256' };
}

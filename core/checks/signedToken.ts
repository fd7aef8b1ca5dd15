import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { isObject, type JsonObject } from '../base/json';
import { RecentCache } from '../base/recentCache';

const MAX_TOKEN_LENGTH = 16_384;
/** The year 5138 in seconds, and 1973 in milliseconds. */
const MAX_SECONDS = 1e11;
const COMPACT_JWS = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/;

const keys = new RecentCache<string, KeyObject>(64);

export function attestationKey(pem: string): KeyObject {
	return keys.getOrCreate(pem, () => {
		const key = pem.includes('BEGIN PUBLIC KEY') ? createPublicKey(pem) : undefined;
		if (key?.asymmetricKeyType !== 'ed25519') throw new Error('the key is no Ed25519 public key');
		return key;
	});
}

function decode(part: string): JsonObject {
	try {
		const value: unknown = JSON.parse(Buffer.from(part, 'base64url').toString());
		if (isObject(value)) return value;
	} catch {
		// The parser's own message would quote the token.
	}
	throw new Error('the token does not hold JSON objects');
}

/**
 * The claims of a compact JWS signed with Ed25519. `now` is in milliseconds. A token that names its
 * audience must name `audience`. Throws if not valid.
 */
export function verifyAttestation(
	token: string,
	publicKeyPem: string,
	now: number,
	audience: string,
): JsonObject {
	const parts = token.length <= MAX_TOKEN_LENGTH ? COMPACT_JWS.exec(token) : null;
	if (!parts) throw new Error('the token is not a compact JWS');
	const [, header, payload, signature] = parts;
	const { alg, crit } = decode(header);
	if ((alg !== 'EdDSA' && alg !== 'Ed25519') || crit !== undefined)
		throw new Error('the token is not plain EdDSA');
	const signed = Buffer.from(`${header}.${payload}`);
	if (!verify(null, signed, attestationKey(publicKeyPem), Buffer.from(signature, 'base64url')))
		throw new Error('the signature is wrong');
	const claims = decode(payload);
	const { exp, nbf = 0, aud } = claims;
	if (typeof exp !== 'number') throw new Error('the token has no exp');
	if (exp >= MAX_SECONDS) throw new Error("the token's exp is not in seconds");
	if (now >= exp * 1000) throw new Error('the token has expired');
	if (typeof nbf !== 'number' || now < nbf * 1000) throw new Error('the token is not valid yet');
	if (aud !== undefined && ![aud].flat().some((name) => name === audience))
		throw new Error("the token's aud is not the attestation's audience");
	return claims;
}

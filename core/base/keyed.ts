import {
	createCipheriv,
	createDecipheriv,
	createHmac,
	createSecretKey,
	randomBytes,
	timingSafeEqual,
} from 'node:crypto';

type Purpose =
	| 'seal'
	| 'link'
	| 'content'
	| 'provenance'
	| 'trace'
	| 'personal'
	| 'console'
	| 'retired'
	| 'search';

/** One secret serves several ends, so each hash names its purpose and is good for no other. */
export function keyedHash(secret: Buffer, purpose: Purpose, text: string): string {
	return createHmac('sha256', secret).update(`${purpose}\n${text}`).digest('hex');
}

/** `payload` as a token that only a holder of the secret can make, valid only within `scope`. */
export function signToken(
	secret: Buffer,
	purpose: Purpose,
	scope: string,
	payload: unknown,
): string {
	const body = Buffer.from(JSON.stringify(payload)).toString('base64url');
	return `${body}.${keyedHash(secret, purpose, `${scope}\n${body}`)}`;
}

export function readToken<Payload>(
	secret: Buffer,
	purpose: Purpose,
	scope: string,
	token: unknown,
): Payload | undefined {
	if (typeof token !== 'string') return undefined;
	const dot = token.indexOf('.');
	const body = token.slice(0, dot);
	const given = Buffer.from(token.slice(dot + 1));
	const expected = Buffer.from(keyedHash(secret, purpose, `${scope}\n${body}`));
	if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
	return JSON.parse(Buffer.from(body, 'base64url').toString()) as Payload;
}

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

function cipherKey(secret: Buffer, purpose: Purpose, scope: string): Buffer {
	return Buffer.from(keyedHash(secret, purpose, `cipher\n${scope}`), 'hex');
}

let nonces = Buffer.alloc(0);

/** Drawn many at a time, since each draw costs as much as encrypting a row. */
function newNonce(): Buffer {
	if (nonces.length === 0) nonces = randomBytes(NONCE_BYTES * 256);
	const nonce = nonces.subarray(0, NONCE_BYTES);
	nonces = nonces.subarray(NONCE_BYTES);
	return nonce;
}

/** Makes many tokens under one key. */
export function encrypter(
	secret: Buffer,
	purpose: Purpose,
	scope: string,
): (bytes: Buffer | string) => string {
	const key = createSecretKey(cipherKey(secret, purpose, scope));
	return (bytes) => {
		const nonce = newNonce();
		const cipher = createCipheriv('aes-256-gcm', key, nonce);
		const text = [cipher.update(bytes), cipher.final()];
		return Buffer.concat([nonce, cipher.getAuthTag(), ...text]).toString('base64url');
	};
}

/** As `signToken`, for a payload that its holder must not be able to read either. */
export function encryptToken(
	secret: Buffer,
	purpose: Purpose,
	scope: string,
	payload: unknown,
): string {
	return encrypter(secret, purpose, scope)(JSON.stringify(payload));
}

export function decryptToken<Payload>(
	secret: Buffer,
	purpose: Purpose,
	scope: string,
	token: string,
	unpack = (packed: Buffer): Buffer => packed,
): Payload | undefined {
	const bytes = Buffer.from(token, 'base64url');
	try {
		const key = cipherKey(secret, purpose, scope);
		const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), {
			authTagLength: TAG_BYTES,
		}).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
		const text = [decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
		return JSON.parse(unpack(Buffer.concat(text)).toString()) as Payload;
	} catch {
		return undefined;
	}
}

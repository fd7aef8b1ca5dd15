import { createHmac, timingSafeEqual } from 'node:crypto';

type Purpose = 'seal' | 'link' | 'content' | 'provenance' | 'trace';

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

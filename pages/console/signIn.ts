import { timingSafeEqual } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint, keyedHash } from '../../core';
import type { Operator } from './Frame';

export interface Login {
	name: string;
	password: string;
	mayAct: boolean;
}

export type SignedIn = { operator: Operator; cookie: string } | { status: 401 | 429 };

export const COOKIE = 'tool-guard-console';
const TRY_EVERY_MS = 1000;
const MAX_WAITING = 10;
const WARY_FOR_MS = 60_000;

/** Of this process. After a wrong password, every try waits its turn, or a right one would show by its speed. */
let waryUntil = 0;
let nextTryAt = 0;

function isSame(a: string, b: string): boolean {
	return timingSafeEqual(Buffer.from(fingerprint(a)), Buffer.from(fingerprint(b)));
}

/** Checks HTTP Basic credentials. A browser that has signed in before is not slowed by others' guesses. */
export async function signIn(
	secret: Buffer,
	logins: Login[],
	headers: { authorization?: string; cookie?: string },
): Promise<SignedIn> {
	const [, encoded] = /^Basic (.+)$/i.exec(headers.authorization ?? '') ?? [];
	if (!encoded) return { status: 401 };
	const given = Buffer.from(encoded, 'base64').toString();
	const proof = (use: string): string => keyedHash(secret, 'console', `${use}\n${given}`);
	const cookie = `${COOKIE}=${proof('cookie')}`;
	const isKnown = (headers.cookie ?? '').split(/;\s*/).some((one) => isSame(one, cookie));
	const now = performance.now();
	if (!isKnown && now < waryUntil) {
		if (nextTryAt - now > MAX_WAITING * TRY_EVERY_MS) return { status: 429 };
		nextTryAt = Math.max(now, nextTryAt) + TRY_EVERY_MS;
		await sleep(nextTryAt - now);
	}
	const login = logins.find(({ name, password }) => isSame(`${name}:${password}`, given));
	if (login)
		return { operator: { name: login.name, mayAct: login.mayAct, token: proof('form') }, cookie };
	waryUntil = performance.now() + WARY_FOR_MS;
	return { status: 401 };
}

/** A browser sends its password with another site's form too, so the form must prove where it is from. */
export function mayPost(
	{ mayAct, token }: Operator,
	posted: Record<string, unknown>,
	site?: unknown,
): boolean {
	return (
		mayAct && isSame(token, String(posted.token)) && (site === undefined || site === 'same-origin')
	);
}

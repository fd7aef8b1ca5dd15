import { timingSafeEqual } from 'node:crypto';
import { keyedHash } from '../base/keyed';
import type { Store } from '../model/store';
import type { Choice } from './view';

export type Pressed = Pick<Choice, 'id' | 'revision' | 'verdict'>;

/** Stands for Approve where the message could not show the whole call. */
export const TOO_LONG = 'guard:too-long';

const FORM = /^guard:([ar])(\d{1,4}):([\da-f-]{36}):[\w-]{15}$/;

/** It fits Telegram's 64 bytes. It names a request and no person: the chat service says who pressed. */
export function buttonData(
	{ secret }: Pick<Store, 'secret'>,
	{ id, revision, verdict }: Pressed,
): string {
	const text = `guard:${verdict[0]}${revision}:${id}`;
	const mac = Buffer.from(keyedHash(secret, 'link', `button\n${text}`), 'hex');
	return `${text}:${mac.toString('base64url').slice(0, 15)}`;
}

/** `secretNumber` is as for a link. */
export function readButtonData(
	store: Store,
	data: unknown,
): (Pressed & { secretNumber: number }) | undefined {
	const [text, letter, revision, id] = FORM.exec(typeof data === 'string' ? data : '') ?? [];
	if (!text) return undefined;
	const pressed: Pressed = {
		id,
		revision: Number(revision),
		verdict: letter === 'a' ? 'approve' : 'reject',
	};
	const secretNumber = store.linkSecrets.findIndex((secret) => {
		const [given, expected] = [text, buttonData({ secret }, pressed)].map((one) =>
			Buffer.from(one),
		);
		return given.length === expected.length && timingSafeEqual(given, expected);
	});
	return secretNumber < 0 ? undefined : { ...pressed, secretNumber };
}

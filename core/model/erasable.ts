import { hash } from 'node:crypto';
import { senderOf } from './caller';

// A user's ID may be an address or a phone number, so what outlives an erasure holds a hash of it.

const ALIAS = /^anon:[\w-]{14}$/;
/** A shorter ID turns up in other text by chance. */
const MIN_ID_LENGTH = 5;

/** Begins a mark in a text that `withoutId` has changed. */
export const ID_MARK = '~';

/** Stands for the user in a stored row of the log. It is read as their ID until they are erased. */
export function aliasOf(user: string): string {
	if (user === '' || isAlias(user)) return user;
	return `anon:${hash('sha256', JSON.stringify(['person', user]), 'base64url').slice(0, 14)}`;
}

export function isAlias(user: string): boolean {
	return ALIAS.test(user);
}

/** Takes the user's place in the records that erasing keeps. Their alias gives the same. */
export function erasedId(user: string): string {
	return `erased:${aliasOf(user).slice('anon:'.length)}`;
}

export function isErasedId(user: string): boolean {
	return isAlias(user) || user.startsWith('erased:');
}

/** Whether a stored user is this one, erased or not. */
export function isUser(stored: string, user: string): boolean {
	return stored === user || (isErasedId(stored) && stored === erasedId(user));
}

/** A session or request with a mark wherever it holds its user's ID, as `chat-447700900456` does. */
export function withoutId(text: string, user: string): string {
	const id = senderOf({ user });
	const holdsId = id.length >= MIN_ID_LENGTH || (id !== '' && id === text);
	const parts = holdsId ? text.split(id) : [text];
	return parts.map((part) => part.replaceAll('~', '~~')).join('~user');
}

export function withId(text: string, user: string): string {
	return text.replace(/~(?:~|user)/g, (mark) => (mark === '~~' ? '~' : senderOf({ user })));
}

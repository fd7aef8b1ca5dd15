import type { Caller } from '../caller';

/** Everyone on whose behalf a call is made. None of them may approve it. */
export function isRequester({ user, agent, chain }: Caller, approver: string): boolean {
	const names = [user, agent, ...chain.map(({ id }) => id)];
	return approver !== '' && names.some((name) => name.toLowerCase() === approver.toLowerCase());
}

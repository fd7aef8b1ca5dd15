import type { Caller } from '../model/caller';

/** The form in which names are compared: `Finance <Pay@example.com>` is `pay@example.com`. */
export function personOf(name: string): string {
	return (/<([^<>]+)>\s*$/.exec(name)?.[1] ?? name).trim().toLowerCase();
}

/** Each person once, as first written: a mail or chat node may need that very spelling. */
export function distinctPeople(names: string[]): string[] {
	const seen = new Set<string>();
	return names.filter((name) => !seen.has(personOf(name)) && seen.add(personOf(name)));
}

/** Everyone on whose behalf a call is made. None of them may approve it. */
export function isRequester({ user, agent, chain }: Caller, approver: string): boolean {
	const names = [user, agent, ...chain.map(({ id }) => id)];
	return approver !== '' && names.map(personOf).includes(personOf(approver));
}

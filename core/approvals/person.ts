import { fingerprint } from '../base/json';
import type { Caller } from '../model/caller';
import type { GuardContext } from '../state/guardContext';

/** The form in which names are compared: `Finance <Pay@example.com>` is `pay@example.com`. */
export function personOf(name: string): string {
	return (/<([^<>]+)>\s*$/.exec(name)?.[1] ?? name).trim().toLowerCase();
}

/** Each person once, as first written: a mail or chat node may need that very spelling. */
export function distinctPeople(names: string[], formOf = bareName): string[] {
	const seen = new Set<string>();
	return names.filter((name) => !seen.has(formOf(name)) && seen.add(formOf(name)));
}

/** Without what only says where a name comes from: `workflow:7/slack:U1` and `slack:U1` are `u1`. */
export function bareName(name: string): string {
	return personOf(name).replace(/^(?:workflow:[^/]*\/\w+|slack|telegram|mailto):/, '');
}

/** Everyone on whose behalf a call is made. None of them may approve it. */
export function isRequester(caller: Caller, approver: string): boolean {
	const { user, agent, chain, otherNames = [] } = caller;
	const names = [user, agent, ...chain.map(({ id }) => id), ...otherNames];
	return approver !== '' && names.map(bareName).includes(bareName(approver));
}

/** Names one user of one Guard Tools node, across their messages. */
export function askerOf(
	{ workflowId, manual }: GuardContext,
	node: string,
	caller: Caller,
): string {
	return fingerprint([workflowId, manual, node, caller.tenant, caller.user, caller.agent]).slice(
		0,
		24,
	);
}

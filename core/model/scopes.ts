import type { Caller } from './caller';

function covers(grant: string, scope: string): boolean {
	const isWildcard = grant === '*' || grant.endsWith(':*');
	return isWildcard ? scope.startsWith(grant.slice(0, -1)) : grant === scope;
}

export function isGranted(grants: string[], scope: string): boolean {
	return grants.some((grant) => covers(grant, scope));
}

/** The caller's scopes, cut down to what every delegator that lists scopes also has. */
export function effectiveScopes(caller: Caller): string[] {
	let granted = caller.scopes;
	for (const { scopes: cap } of caller.chain) {
		if (!cap) continue;
		const narrowed = cap.filter((scope) => isGranted(granted, scope));
		granted = [...new Set([...granted.filter((scope) => isGranted(cap, scope)), ...narrowed])];
	}
	return granted;
}

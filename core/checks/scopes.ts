import { effectiveScopes, isGranted } from '../model/scopes';
import { kind } from '../settings/kinds';
import type { Check } from './check';

export const scopes: Check<'scopes', string[]> = {
	key: 'scopes',
	schema: kind.names('The caller needs all of these.'),
	read: (entry) => entry.texts(/[\s,;]/),
	coverage: { title: 'Scopes', neededBy: [4, 5, 6], isOn: (tool) => tool.scopes.length > 0 },
	refusal: {
		code: 'scope_missing',
		category: 'scope',
		message: 'The caller is not permitted to use this tool.',
	},
	guardsAccess: true,
	examine(needed, { caller }) {
		const granted = effectiveScopes(caller);
		return needed
			.filter((scope) => !isGranted(granted, scope))
			.map(
				(scope) => `scope: ${isGranted(caller.scopes, scope) ? 'a delegator ' : ''}lacks ${scope}`,
			);
	},
};
